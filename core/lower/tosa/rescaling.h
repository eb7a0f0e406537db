#pragma once

#include "lower/kernels/elementwise.h"
#include "lower/tosa/network.h"

namespace weir::lower::tosa {

/// What a RESCALE does once the input's zero point is gone. By default nothing, in 32 bits.
struct Rescaling {
    std::vector<program::Scale> scales{{}}; ///< One, or one for each index of the last axis if they differ.
    program::Rounding rounding = program::Rounding::Natural; ///< Double only where that can change a result.
    ElementFormat format = plainInt32;

    [[nodiscard]] bool isUniform() const { return scales.size() == 1; }
    [[nodiscard]] program::Scale scale(int channel = 0) const { return scales[isUniform() ? 0 : channel]; }

    /// The stored result for one value.
    [[nodiscard]] std::int64_t operator()(std::int64_t value, int channel = 0) const;

    /// Its one factor, if that is a whole number.
    [[nodiscard]] std::optional<std::uint32_t> wholeFactor() const;

    [[nodiscard]] Rescaling to(ElementFormat other) const { return {scales, rounding, other}; }
};

/// For a RESCALE. The format is that of a signed output.
[[nodiscard]] Rescaling rescalingOf(const Model& model, const Node& node);

/// An operand of 8 or 16 bits, and what makes 32 of it.
struct NarrowOperand {
    TensorId tensor = none<TensorId>;
    ElementFormat format;
    Rescaling widening; ///< Uniform.

    [[nodiscard]] bool isPlain() const { return widening.wholeFactor() == 1U; }
};

/// The tensor itself if it is narrow, or else the one that a RESCALE with one scale, or a CAST, widens to it.
[[nodiscard]] std::optional<NarrowOperand> narrowOperandOf(const Network& network, TensorId id);

/// Says which types an NPU's kernels can write.
struct TypeChoice {
    const Capabilities& capabilities;
    Avoidance avoidance;

    [[nodiscard]] bool writes(program::KernelKind kind, program::ElementType from, program::ElementType to) const;

    /// `wanted`, or else a wider format that converted() turns into it without loss. Nothing if there is none.
    [[nodiscard]] std::optional<ElementFormat> formatFor(const npu::KernelKinds& kinds, program::ElementType from,
                                                         ElementFormat wanted) const;
};

/// The same values, less the array's zero point, saturated to a format. It is the array itself if that has it.
[[nodiscard]] Array converted(Builder& builder, const Array& array, ElementFormat format);

/// A RESCALE of a signed array of any width, in as few kernels as are exact.
[[nodiscard]] Array rescaled(Builder& builder, const Array& input, const Rescaling& rescaling);

} // namespace weir::lower::tosa
