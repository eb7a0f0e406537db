#pragma once

#include "base/geometry.h"
#include "base/units.h"
#include "program/arithmetic.h"
#include "weights/values.h"

namespace weir::weights {

/// The weights of a convolution, less their zero point, as [outputs][height][width][inputs]. Depthwise has 1 input.
struct Filter {
    int outputs = 1;
    int height = 1;
    int width = 1;
    int inputs = 1;
    Values values;

    friend bool operator==(const Filter&, const Filter&) = default;
};

/// Evenly spaced taps along one axis of a filter.
struct Taps {
    Range within;
    int step = 1;

    [[nodiscard]] int count() const { return ceilDiv(within.size(), step); }
};

/// Those taps of those output channels.
[[nodiscard]] Filter partOf(const Filter& filter, Range outputs, Taps rows, Taps columns);

/// Within one Graph, filters with equal content are one object, so the pointer is the identity.
using SharedFilter = std::shared_ptr<const Filter>;

/// One output channel's result is (sum + bias) * scale.
struct ScaleRecord {
    std::int64_t bias = 0;
    program::Scale scale;

    friend constexpr auto operator<=>(const ScaleRecord&, const ScaleRecord&) = default;
};

} // namespace weir::weights
