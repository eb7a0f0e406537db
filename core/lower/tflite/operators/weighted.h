#pragma once

#include "lower/form.h"

/// What the operators with constant weights share (docs/hardware/lowering.md, section 3.1).
namespace weir::lower::tflite {

/// Where an operator has its operands, and how the reference works out its scales.
struct WeightedOperands {
    std::size_t data = 0;
    std::size_t weights = 1;
    std::size_t bias = 2;
    int channelAxis = 0; ///< Of the weights.
    bool isMatrixProduct = false;

    /// Types, scales, weights and biases. They include the two that follow.
    [[nodiscard]] std::vector<Condition> conditions() const;
    [[nodiscard]] std::vector<Condition> numericConditions() const; ///< For constant weights and biases.
    [[nodiscard]] Condition factorCondition() const;

    /// A kernel with its formats, rounding, clamp and scale records, but no filter or window.
    [[nodiscard]] Compute kernel(const OperatorContext& context, int channels) const;
};

/// The limits on a filter's window, which `fault` applies.
[[nodiscard]] Condition filterFits(std::function<Finding(const OperatorContext&)> fault);

/// With `conservative`, a filter's window is no longer than those of known streams.
[[nodiscard]] Condition knownFilterWidth(std::function<program::Window(const OperatorContext&)> windowOf);

/// The elements of a constant, less its zero point.
[[nodiscard]] weights::Values centredValuesOf(const Tensor& weights);

/// The reference multiplies the two scales in single precision for some operators.
[[nodiscard]] double mixedFactor(float input, float weights, float output);

} // namespace weir::lower::tflite
