#include "reference/tosa/kernels.h"

#include <algorithm>
#include <numeric>

namespace weir::reference::tosa {
namespace {

Values picked(const Values& values, Values offsets)
{
    for (std::int64_t& offset : offsets) {
        offset = values[offset];
    }
    return offsets;
}

/// Puts a tensor into a larger one, from the element at `first` on.
void place(const Values& part, const Shape& shape, Values& whole, const Values& strides, std::int64_t first)
{
    const Values offsets = offsetsOf(shape, strides, first);
    for (std::size_t i = 0; i < part.size(); ++i) {
        whole[offsets[i]] = part[i];
    }
}

Values joined(const Call& call)
{
    const Values strides = stridesOf(call.output().shape);
    const int axis = call.node.attributes.axis;
    Values result(call.output().elements());
    std::int64_t first = 0;
    for (int position = 0; position < std::ssize(call.inputs); ++position) {
        place(call.values(position), call.shape(position), result, strides, first);
        first += call.shape(position)[axis] * strides[axis];
    }
    return result;
}

Values padded(const Call& call)
{
    const Values strides = stridesOf(call.output().shape);
    std::int64_t first = 0;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
        first += call.values(1)[2 * axis] * strides[axis];
    }
    Values result(call.output().elements(), call.values(2)[0]);
    place(call.values(0), call.shape(0), result, strides, first);
    return result;
}

Values tiled(const Call& call)
{
    Shape shape;
    Values strides;
    const Values own = stridesOf(call.shape(0));
    for (std::size_t axis = 0; axis < own.size(); ++axis) {
        shape.insert(shape.end(), {static_cast<int>(call.values(1)[axis]), call.shape(0)[axis]});
        strides.insert(strides.end(), {0, own[axis]});
    }
    return picked(call.values(0), offsetsOf(shape, strides));
}

Values indexed(const Call& call)
{
    const bool gathers = call.node.op == Op::Gather;
    const int rows = call.shape(0)[1];
    const std::int64_t depth = call.shape(0)[2];
    const Values& indices = call.values(1);
    Values result = gathers ? Values(call.output().elements()) : call.values(0);
    std::vector<bool> isWritten(call.values(0).size() / depth);
    for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
        requirePredictable(indices[i] >= 0 && indices[i] < rows ? nullptr : "an index is out of range", call.node.op);
        const std::int64_t row = i / call.shape(1)[1] * rows + indices[i];
        if (gathers) {
            std::copy_n(&call.values(0)[row * depth], depth, &result[i * depth]);
        } else {
            requirePredictable(isWritten[row] ? "an index is repeated" : nullptr, call.node.op);
            isWritten[row] = true;
            std::copy_n(&call.values(2)[i * depth], depth, &result[row * depth]);
        }
    }
    return result;
}

} // namespace

Values offsetsOf(const Shape& shape, const Values& strides, std::int64_t first)
{
    Values offsets{first};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        Values longer;
        longer.reserve(offsets.size() * shape[axis]);
        for (const std::int64_t offset : offsets) {
            for (int i = 0; i < shape[axis]; ++i) {
                longer.push_back(offset + i * strides[axis]);
            }
        }
        offsets = std::move(longer);
    }
    return offsets;
}

Values stridesOf(const Shape& shape)
{
    Values strides(shape.size());
    std::int64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
        strides[axis] = shape[axis] > 1 ? stride : 0;
    }
    return strides;
}

Values runMovement(const Call& call)
{
    const Attributes& attributes = call.node.attributes;
    Values strides = stridesOf(call.shape(0));
    std::int64_t first = 0;
    switch (call.node.op) {
    case Op::Concat: return joined(call);
    case Op::Pad: return padded(call);
    case Op::Tile: return tiled(call);
    case Op::Gather:
    case Op::Scatter: return indexed(call);
    case Op::Slice: first = std::inner_product(strides.begin(), strides.end(), call.values(1).begin(), first); break;
    case Op::Transpose: strides = picked(strides, {attributes.perms.begin(), attributes.perms.end()}); break;
    case Op::Reverse:
        first = (call.shape(0)[attributes.axis] - 1) * strides[attributes.axis];
        strides[attributes.axis] *= -1;
        break;
    default: return call.values(0);
    }
    return picked(call.values(0), offsetsOf(call.output().shape, strides, first));
}

Values runReduction(const Call& call)
{
    const Op op = call.node.op;
    const int axis = call.node.attributes.axis;
    const Values& input = call.values(0);
    const Values strides = stridesOf(call.shape(0));
    Shape kept = call.shape(0);
    const int count = std::exchange(kept[axis], 1);
    Values result = offsetsOf(kept, strides);
    bool overflows = false;
    for (std::int64_t& slot : result) {
        std::int64_t total = input[slot];
        int best = 0;
        for (int i = 1; i < count; ++i) {
            const std::int64_t value = input[slot + i * strides[axis]];
            best = value > total ? i : best;
            total = op == Op::ReduceSum                          ? total + value
                    : op == Op::ReduceMin || op == Op::ReduceAll ? std::min(total, value)
                                                                 : std::max(total, value);
            overflows = overflows || total < INT32_MIN || total > INT32_MAX;
        }
        slot = op == Op::ArgMax ? best : total;
    }
    requirePredictable(overflows ? "a sum overflows its type" : nullptr, op);
    return result;
}

} // namespace weir::reference::tosa
