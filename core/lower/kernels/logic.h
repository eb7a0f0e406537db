#pragma once

#include "lower/kernels/elementwise.h"

/// Comparisons and choices. A flag is a byte that is 0 or 1.
namespace weir::lower {

inline constexpr ElementFormat flagFormat{program::ElementType::UInt8, 0};

/// Writes flags of where the comparison holds, on an NPU that has comparisons. Those give -1 or 0.
void compareInto(Builder& builder, KernelSpec comparison, Array left, Array right, const Array& output);

struct Signs {
    bool negative = false;
    bool zero = false;
    bool positive = false;
};

/// Flags of where int32 elements have one of some signs, on an NPU that saturates.
[[nodiscard]] Array flagsOfSign(Builder& builder, const Array& words, Signs wanted);

/// Flags of where a comparison of int32 arrays holds, on any NPU.
[[nodiscard]] Array flagsWhere(Builder& builder, program::KernelKind comparison, const Array& left, const Array& right);

/// The elements as signed numbers of the same size, without a zero point.
[[nodiscard]] Array asBits(const Array& array);

/// The highest value of an 8- or 16-bit format where a flag is `wanted`, and its lowest elsewhere.
[[nodiscard]] Array maskOf(Builder& builder, const Array& flags, bool wanted, ElementFormat format);

/// `ifSet` where a flag is not 0, and `ifClear` elsewhere, with broadcasting: by bitwise kernels if the NPU has them,
/// and otherwise by minima and a maximum.
[[nodiscard]] Array selected(Builder& builder, const Array& flags, const Array& ifSet, const Array& ifClear);

} // namespace weir::lower
