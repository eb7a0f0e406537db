#pragma once

#include "analyse/analysis.h"

#include <set>

namespace weir::report::html {

/// An inference in columns of equal time, with the CPU's rough share counted in. A picture made of these has one size,
/// however many steps there are.
class TimeColumns {
public:
    /// Several steps of one layer or cascade, or several of those that are each too narrow to draw.
    struct Block {
        Interval<double> columns;
        analyse::LayerId layer = none<analyse::LayerId>;
        analyse::CascadeId cascade = none<analyse::CascadeId>; ///< Neither, for several.
    };

    TimeColumns(const analyse::Analysis& analysis, double secondsPerColumn);

    /// For each column, the step in it that has the most.
    [[nodiscard]] std::vector<analyse::LiveBytes> liveBytes(const analyse::MemoryUse& memory) const;

    /// For each column, the share of its time in which such steps run: kernels, transfers or CPU operators.
    [[nodiscard]] std::vector<double> busyShares(analyse::StepKind kind) const;

    /// Likewise, for the NPU's time in which no kernel runs.
    [[nodiscard]] std::vector<double> stallShares() const;

    [[nodiscard]] std::vector<Block> blocks() const;

    /// Those that hold a CPU operator whose time is unknown.
    [[nodiscard]] std::set<int> untimedColumns() const;

    [[nodiscard]] double positionOf(Cycles wallTime) const { return wallTime / m_cyclesPerColumn; }

private:
    /// At least one, even for an instant.
    [[nodiscard]] Range columnsOf(analyse::TimeRange wallTime) const;

    void addShares(std::vector<double>& shares, analyse::TimeRange wallTime) const;

    const analyse::Analysis& m_analysis;
    Cycles m_cyclesPerColumn;
    int m_count;
};

/// Of the NPU and the CPU together, as far as it is known.
[[nodiscard]] double wallSecondsOf(const analyse::Analysis& analysis);

} // namespace weir::report::html
