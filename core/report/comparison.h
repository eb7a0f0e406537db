#pragma once

#include "compiler/compilation.h"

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

/// The same source operator on both sides.
struct LayerChange {
    analyse::LayerId layer = none<analyse::LayerId>;       ///< In `after`; none if it is gone.
    analyse::LayerId layerBefore = none<analyse::LayerId>; ///< None if it is new.
    Cycles cycles = 0;                                     ///< After less before.
    Bytes liveBytes = 0;
    std::string remark; ///< Such as "NPU to CPU" or "1 to 12 stripes".
};

struct Comparison {
    std::vector<TotalChange> totals;
    std::vector<SettingChange> settings; ///< Only those that differ.
    std::vector<LayerChange> layers;     ///< Those that changed, most first. None if either is a compiled file.
    std::vector<std::string> caveats;    ///< Why the figures may not be comparable.
};

[[nodiscard]] std::vector<TotalChange> compareTotals(const Compilation& before, const Compilation& after);
[[nodiscard]] Comparison compare(const Compilation& before, const Compilation& after);

/// "#3 conv2d"
[[nodiscard]] std::string labelOf(const LayerChange& change, const Compilation& before, const Compilation& after);

[[nodiscard]] std::string formatValue(double value, Unit unit);

/// "+1.5 KiB", "-20.0 µs", or "same".
[[nodiscard]] std::string formatDifference(double difference, Unit unit);

/// "-12.5%". Empty for a tally, if nothing changed, or if there was nothing before.
[[nodiscard]] std::string formatRatio(const TotalChange& change);

struct Named {
    std::string name;
    const Compilation& compilation;
};

[[nodiscard]] std::string comparisonText(const Named& before, const Named& after);
[[nodiscard]] std::string comparisonJson(const Named& before, const Named& after);

} // namespace weir::report
