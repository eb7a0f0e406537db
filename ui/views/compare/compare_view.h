#pragma once

#include "ui/state/tuner.h"
#include "ui/views/compare/memory_charts.h"
#include "ui/widgets/view.h"

class QComboBox;

namespace weir::ui {

class ChangesTable;

/// Size against Performance, or the baseline against the result on show. Its actions() are for the window's menu too.
class CompareView : public View {
public:
    explicit CompareView(Tuner& tuner);

protected:
    void showCompilation() override;

private:
    void addBaselineActions();
    void pinBaseline();
    void openBaseline();
    void findStrategies();
    [[nodiscard]] bool showsBaseline() const;

    Tuner& m_tuner;
    QComboBox* m_mode;
    ChangesTable* m_table;
    MemoryCharts* m_charts;
    std::array<SharedCompilation, 2> m_strategies; ///< Size and Performance.
    std::optional<Settings> m_strategiesFor;       ///< What they are, or are being, compiled for.
    Job m_compiling;
    Job m_opening;
};

} // namespace weir::ui
