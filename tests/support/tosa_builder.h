#pragma once

#include "property/dice.h"
#include "support/tosa_writer.h"

#include <map>

namespace weir::test {

/// Builds a TOSA graph while running it on one data set, so that each RESCALE can fit the values that it meets.
class TosaBuilder {
public:
    using Op = tosa::Op;

    explicit TosaBuilder(std::uint64_t seed = 1) : dice(seed) {}

    TensorId input(const Shape& shape, DataType type = DataType::Int8);
    TensorId constant(const Shape& shape, DataType type, const std::vector<std::int64_t>& values);
    TensorId randomConstant(const Shape& shape, DataType type, int lowest, int highest);
    TensorId list(const std::vector<int>& values);

    /// A constant with the tensor's zero point, which is drawn when first asked for.
    TensorId zeroOf(TensorId id);

    /// Throws std::invalid_argument if it is not valid, or its result is unpredictable. Without a type, it has the
    /// first input's.
    TensorId add(Op op, const std::vector<TensorId>& inputs, const tosa::Attributes& attributes = {},
                 std::optional<DataType> type = {});

    /// A RESCALE by about this ratio. The multipliers' width and the rounding are drawn.
    TensorId rescaled(TensorId id, DataType type, double ratio, bool perChannel = false);

    /// A RESCALE to 8 or 16 bits, a little tight so that some values saturate.
    TensorId narrowed(TensorId id, DataType type, bool perChannel = false);

    /// The sums of a convolution of any kind, with random weights of this shape.
    TensorId sums(Op op, TensorId id, const Shape& weights, const tosa::Attributes& attributes);

    TensorId reshaped(TensorId id, const Shape& shape) { return add(Op::Reshape, {id, list(shape)}); }
    TensorId transposed(TensorId id, const std::vector<int>& perms)
    {
        return add(Op::Transpose, {id}, {.perms = perms});
    }

    /// A copy, since adding a tensor moves the others.
    [[nodiscard]] Tensor tensor(TensorId id) const { return graph.model.tensors[id]; }

    /// Writes the graph with these outputs, and reads it back.
    [[nodiscard]] Result<Model> read(const std::vector<TensorId>& outputs);

    TosaGraph graph;
    Dice dice;

private:
    TensorId declare(std::string_view stem, const Shape& shape, DataType type);
    std::vector<std::int64_t> draw(const Shape& shape, int lowest, int highest);

    std::map<TensorId, SharedBlob> m_samples;
    std::map<TensorId, int> m_zeroPoints;
};

} // namespace weir::test
