#include "lower/tosa/network.h"

#include <algorithm>
#include <numeric>

// Windows want their channels innermost, and the application wants outputs in row-major order. From those, wishes go
// backwards through every node that works in any layout.
namespace weir::lower::tosa {
namespace {

DimensionOrder rowMajor(const Tensor& tensor)
{
    DimensionOrder order(tensor.shape.size());
    std::iota(order.begin(), order.end(), 0);
    return order;
}

/// What a node would like of one of its data, given what is wanted of its result.
std::vector<DimensionOrder> wishesOf(const Network& network, const Node& node, std::size_t position,
                                     std::vector<DimensionOrder> ofResult)
{
    const DimensionOrder plain = rowMajor(network.tensor(node.inputs[position]));
    switch (node.op) {
    case Op::Transpose:
        for (DimensionOrder& order : ofResult) {
            std::ranges::transform(order, order.begin(), [&](int axis) { return node.attributes.perms[axis]; });
        }
        return ofResult;
    case Op::Concat:
    case Op::Identity:
    case Op::Pad:
    case Op::Reverse:
    case Op::Slice:
    case Op::Tile: return ofResult;
    case Op::Reshape:
        return std::ranges::count(ofResult, rowMajor(network.tensor(node.output()))) > 0
                   ? std::vector<DimensionOrder>{plain}
                   : std::vector<DimensionOrder>();
    case Op::MatMul: return {position == 0 ? plain : DimensionOrder{0, 2, 1}};
    case Op::AvgPool2D:
    case Op::MaxPool2D:
    case Op::Resize: return {plain};
    default: break;
    }
    if (isConvolution(node.op)) {
        return {plain};
    }
    return isPointwise(node.op) ? ofResult : std::vector<DimensionOrder>();
}

} // namespace

IdVector<TensorId, std::vector<DimensionOrder>> wantedOrdersOf(const Network& network)
{
    constexpr std::size_t mostOrders = 4;
    IdVector<TensorId, std::vector<DimensionOrder>> wanted(network.model.tensors.size());
    for (const TensorId id : network.model.outputs) {
        wanted[id] = {rowMajor(network.tensor(id))};
    }
    for (auto node = network.nodes.rbegin(); node != network.nodes.rend(); ++node) {
        for (std::size_t position = 0; position < node->data().size(); ++position) {
            std::vector<DimensionOrder>& orders = wanted[node->inputs[position]];
            for (DimensionOrder& order : wishesOf(network, *node, position, wanted[node->output()])) {
                if (orders.size() < mostOrders && std::ranges::count(orders, order) == 0) {
                    orders.push_back(std::move(order));
                }
            }
        }
    }
    return wanted;
}

} // namespace weir::lower::tosa
