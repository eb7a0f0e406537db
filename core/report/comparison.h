#pragma once

#include "report/causes.h"

namespace weir::report {

enum class Unit { Size, Seconds, Count };

/// One figure on both sides. Less is better for all but counts.
struct TotalChange {
    std::string key;   ///< In JSON: "sram_bytes".
    std::string label; ///< "SRAM"
    Unit unit = Unit::Count;
    double before = 0;
    double after = 0;
};

struct SettingChange {
    std::string label;
    std::string before;
    std::string after;
};

/// What one side spends on a row.
struct LayerCost {
    Cycles cycles = 0;
    double npuSeconds = 0;
    double cpuSeconds = 0;  ///< Good to a factor of two.
    bool isUntimed = false; ///< It runs on the CPU, for a time that is unknown.
    Bytes liveBytes = 0;

    [[nodiscard]] double seconds() const { return npuSeconds + cpuSeconds; }
};

/// The same source operator on both sides.
struct LayerChange {
    analyse::LayerId layer = none<analyse::LayerId>;       ///< In `after`; none if it is gone.
    analyse::LayerId layerBefore = none<analyse::LayerId>; ///< None if it is new.
    /// It is the one row for a compiled file's commands that are tied to no layer, and for the layers that they may be.
    bool isUnmatched = false;
    std::string label; ///< "#3 conv2d"
    std::string type;
    LayerCost before;
    LayerCost after;
    Cycles cycles = 0; ///< After less before.
    Bytes liveBytes = 0;
    std::vector<Cause> causes;
    std::string remark; ///< The causes in one line, such as "1 to 12 stripes; block 8x8x16 to 2x32x16".

    [[nodiscard]] double seconds() const { return after.seconds() - before.seconds(); }
};

struct Comparison {
    std::vector<TotalChange> totals;
    std::vector<SettingChange> settings; ///< Only those that differ.
    /// Those that changed, by the time that they gain or lose. With `unchangedLayers`, each side's add up to its
    /// totals. There are none of either if a side is a compiled file without its source.
    std::vector<LayerChange> layers;
    std::vector<LayerChange> unchangedLayers;
    std::vector<std::string> caveats; ///< Why the figures may not be comparable.
};

[[nodiscard]] std::vector<TotalChange> compareTotals(const Compilation& before, const Compilation& after);
[[nodiscard]] Comparison compare(const Compilation& before, const Compilation& after);

/// "1.20 ms", or for work on the CPU "~1.20 ms" or "unknown".
[[nodiscard]] std::string formatTime(const LayerCost& cost);

/// Likewise "+20.0 µs", "~ -1.20 ms", "unknown", or "same".
[[nodiscard]] std::string formatTimeDifference(const LayerChange& change);

/// Empty if the layer runs on one side only, since nothing is saved by what is no longer measured.
[[nodiscard]] std::string formatLiveDifference(const LayerChange& change);

[[nodiscard]] std::string formatValue(double value, Unit unit);

/// "+1.5 KiB", "-20.0 µs", or "same".
[[nodiscard]] std::string formatDifference(double difference, Unit unit);

/// "-12.5%". Empty for a tally, if nothing changed, or if there was nothing before.
[[nodiscard]] std::string formatRatio(const TotalChange& change);

/// A phrase: "every command is tied to a layer", or "97.5% of the cycles are tied to layers; the rest are unmatched".
[[nodiscard]] std::string matchPhrase(const SourceMatch& match);

struct Named {
    std::string name;
    const Compilation& compilation;
};

[[nodiscard]] std::string comparisonText(const Named& before, const Named& after);
[[nodiscard]] std::string comparisonJson(const Named& before, const Named& after);

} // namespace weir::report
