#pragma once

#include "model/operands.h"

#include <cmath>

/// Formulas for the instructions that each kernel takes on a Cortex-M55, fitted to counts. For this folder only.
///
/// In all of them, `n` is the elements of the output, `depth` its last size, and `pixels` is n / depth. Each returns
/// nothing for an operator of another family, or a type that was not counted. Call them within attempt().
namespace weir::cpu {

using Instructions = std::optional<double>;

[[nodiscard]] Instructions elementwiseInstructions(const Operands& op);
[[nodiscard]] Instructions layerInstructions(const Operands& op);
[[nodiscard]] Instructions reductionInstructions(const Operands& op);
[[nodiscard]] Instructions movementInstructions(const Operands& op);

struct TensorSizes {
    double n;
    double depth;
    double pixels;

    explicit TensorSizes(const Tensor& tensor)
        : n(static_cast<double>(tensor.elements())), depth(tensor.shape.empty() ? 1 : tensor.shape.back()),
          pixels(depth > 0 ? n / depth : 0)
    {
    }
};

/// One formula's value for each type that it was counted with.
struct ByType {
    Instructions float32;
    Instructions int8;
    Instructions int16;
    Instructions int32;

    [[nodiscard]] Instructions of(DataType type) const
    {
        switch (type) {
        case DataType::Float32: return float32;
        case DataType::Int8: return int8;
        case DataType::Int16: return int16;
        case DataType::Int32: return int32;
        default: return std::nullopt;
        }
    }
};

/// Whether one of two operands is repeated to fill the output.
[[nodiscard]] inline bool broadcasts(const Operands& op)
{
    return op.input(0).elements() != op.output().elements() || op.input(1).elements() != op.output().elements();
}

} // namespace weir::cpu
