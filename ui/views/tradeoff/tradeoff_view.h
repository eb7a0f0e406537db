#pragma once

#include "ui/state/tuner.h"
#include "ui/widgets/view.h"

class QLabel;
class QLineEdit;
class QMenu;

namespace weir::ui {

class TradeoffPlot;
struct TradeoffPicture;

/// What more SRAM buys on this target and on others, and the least that meets a time budget.
class TradeoffView : public View {
public:
    explicit TradeoffView(Tuner& tuner);

    void paintPicture(QPainter& painter) override;

protected:
    void showCompilation() override;

private:
    struct Overlay {
        TargetChoice choice;
        Target target;
    };

    void addControls(QWidget* content);
    void addOverlayAction(QMenu& menu, const QString& text, const TargetChoice& choice);
    void fillOverlayMenu(QMenu& menu);
    [[nodiscard]] int addOverlayLines(TradeoffPicture& picture);
    [[nodiscard]] QString budgetAnswer(const TradeoffPicture& picture) const;
    void applyBudget();
    void adoptPoint(int line, int point);

    Tuner& m_tuner;
    TradeoffPlot* m_plot;
    QLineEdit* m_budget;
    QLabel* m_note;
    std::vector<Overlay> m_overlays; ///< May hold the present target, which is then not drawn twice.
};

} // namespace weir::ui
