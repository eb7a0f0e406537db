#pragma once

#include "ui/state/tuner.h"
#include "ui/widgets/view.h"

class QLabel;
class QMenu;

namespace weir::ui {

class Legend;
class TradeoffPlot;
struct TradeoffPicture;

/// What more SRAM buys on this target and on others, and the least that meets a time budget.
class TradeoffView : public View {
public:
    explicit TradeoffView(Tuner& tuner);

protected:
    void showCompilation() override;
    void showEvent(QShowEvent* event) override;

private:
    struct Overlay {
        TargetChoice choice;
        Target target;
    };

    void addControls(QWidget* content);
    void addOverlayAction(QMenu& menu, const QString& text, const TargetChoice& choice);
    void fillOverlayMenu(QMenu& menu);
    [[nodiscard]] TradeoffPicture pictureOf(const Compilation& compilation);
    [[nodiscard]] int addOverlayLines(TradeoffPicture& picture);
    void adoptPoint(int line, int point);

    Tuner& m_tuner;
    TradeoffPlot* m_plot;
    Legend* m_legend;
    QLabel* m_note;
    std::vector<Overlay> m_overlays; ///< May hold the present target, which is then not drawn twice.
};

} // namespace weir::ui
