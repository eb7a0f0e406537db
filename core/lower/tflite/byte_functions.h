#pragma once

#include "lower/form.h"

namespace weir::lower::tflite {

/// Makes an 8-bit tensor from others by tables alone: either from one, element by element; or by an operator that only
/// moves data, from parts that are such functions themselves.
///
///     DEQUANTIZE, SQRT, RESHAPE, QUANTIZE     becomes     a table, and a RESHAPE of its bytes
struct ByteFunction {
    std::vector<OperatorId> operators; ///< All that it stands for, the last one first.
    TensorId source = none<TensorId>;
    std::shared_ptr<const ByteMap> map;

    /// Otherwise, the operator that moves data, alone in a model of its own, as it would be on the results' bytes.
    std::shared_ptr<const Model> movement;
    const Form* form = nullptr;      ///< That of the operator.
    std::vector<ByteFunction> parts; ///< One for each input of that model.
};

/// Finds the operators that only map bytes to bytes, alone or with a few before them: x * sigmoid(x), for example,
/// or float operators between DEQUANTIZE and QUANTIZE. The reference kernels work out what they do.
class FunctionFinder {
public:
    FunctionFinder(const Model& model, const LoweringSettings& settings);

    /// The shortest such function that ends in this operator.
    [[nodiscard]] std::optional<ByteFunction> endingIn(OperatorId id) const;

private:
    /// What is still to be done to a tensor, in the order in which it runs.
    using Tail = std::vector<Operator>;

    [[nodiscard]] bool isPointwise(OperatorId id) const;
    [[nodiscard]] std::optional<ByteFunction> grow(TensorId from, Tail tail, int& operatorsLeft) const;
    [[nodiscard]] std::optional<ByteFunction> growThroughMovement(TensorId from, const Tail& tail,
                                                                  int& operatorsLeft) const;

    const Model& m_model;
    const LoweringSettings& m_settings;
    IdVector<TensorId, OperatorId> m_producers;
};

/// Defines the output of the function's last operator.
void lowerFunction(TensorBuilder& builder, const OperatorContext& context, const ByteFunction& function);

} // namespace weir::lower::tflite
