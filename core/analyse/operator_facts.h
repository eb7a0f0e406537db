#pragma once

#include "model/window.h"

/// What a model says of an operator, in words. The operator need not be one that can run.
namespace weir::analyse {

struct Fact {
    std::string name;
    std::string value;
};

struct OperandFact {
    std::string role; ///< Such as "Input", "Weights" or "Output 2".
    TensorId tensor = none<TensorId>;
};

struct OperatorWindow {
    AxisWindow y;
    AxisWindow x;
};

/// For a convolution or a pool.
[[nodiscard]] std::optional<OperatorWindow> windowOf(const Model& model, const Operator& op);

/// Kernel, stride, padding, activation and the like: those that it has.
[[nodiscard]] std::vector<Fact> attributesOf(const Model& model, const Operator& op);

/// Its inputs, then its outputs.
[[nodiscard]] std::vector<OperandFact> operandsOf(const Model& model, const Operator& op);

/// "scale 0.0235, zero point -128", or "16 scales from 0.001 to 0.004, zero point 0". Empty if it has none.
[[nodiscard]] std::string quantisationPhrase(const Quantisation& quantisation);

/// "values 0, 3, 1, 2", for a short constant of plain integers, such as axes or paddings. Else empty.
[[nodiscard]] std::string valuesPhrase(const Tensor& tensor);

} // namespace weir::analyse
