#pragma once

#include "ui/state/tuner.h"
#include "ui/views/compare/sides.h"
#include "ui/widgets/view.h"

class QLabel;
class QStackedLayout;

namespace weir::ui {

class ChangesTable;
class CompareStartPage;
class Legend;
class PairedTimelines;
class TotalsTable;

/// The baseline against the result on show, or Size against Performance. Its actions() are for the window's menu too.
class CompareView : public View {
public:
    explicit CompareView(Tuner& tuner);

    void paintPicture(QPainter& painter) override;
    [[nodiscard]] QSize pictureSize() const override;

protected:
    void showCompilation() override;
    void showSelection() override;

private:
    void addChoices();
    [[nodiscard]] QWidget* makeResults();
    [[nodiscard]] QString askForModel(const QString& title);
    void keepAsBaseline();
    void findStrategies();
    void choose(int side, LayerId layer);
    [[nodiscard]] const report::LayerChange* rowOf(int side, LayerId layer) const;

    Tuner& m_tuner;
    QAction* m_openBaseline = nullptr;
    QAction* m_showStrategies = nullptr;
    QAction* m_openSource = nullptr;
    QAction* m_keep = nullptr;
    QStackedLayout* m_pages = nullptr;
    CompareStartPage* m_start = nullptr;
    QWidget* m_results = nullptr; ///< Without the buttons.
    PairedTimelines* m_timelines;
    Legend* m_legend;
    TotalsTable* m_totals;
    ChangesTable* m_changes;
    QLabel* m_caveats;
    report::Comparison m_comparison;
    std::array<SharedCompilation, 2> m_strategies; ///< Size and Performance.
    std::optional<Settings> m_strategiesFor;       ///< What they are, or are being, compiled for.
    Job m_compiling;
};

} // namespace weir::ui
