// A tile of attention is some three dozen operations, and a large transformer would have thousands of tiles. So their
// number is held in proportion to the model's layers and tokens, whatever the number of heads.

#include "lower/tflite/tile_bound.h"

#include "lower/kernels/matrix_product.h"

#include <algorithm>

namespace weir::lower::tflite {
namespace {

constexpr double mostTilesForCache = 160;
/// To these come the usual tiles of so many heads in each layer.
constexpr double mostTilesForArena = 96;
constexpr double headsForArena = 2;

} // namespace

double shareOfTilesIn(const Model& model, TileBound bound)
{
    const auto isComputed = [&](TensorId id) { return exists(id) && !model.tensors[id].isConstant(); };
    double tiles = 0;
    double tilesOfOneHead = 0;
    for (const Operator& op : model.operators) {
        if (op.code == OpCode::BatchMatmul && !op.isDropped && std::ranges::all_of(op.inputs, isComputed)) {
            const Shape shape = withRank(model.tensors[op.outputs.front()].shape, 2);
            // A tile passes through two products.
            const double ofMatrix = ceilDiv(std::max(shape.back(), shape.end()[-2]), usualTileRows) / 2.0;
            tilesOfOneHead += ofMatrix;
            tiles += ofMatrix * static_cast<double>(elementsOf(Shape(shape.begin(), shape.end() - 2)));
        }
    }
    const double allowed =
        bound == TileBound::ForCache ? mostTilesForCache : mostTilesForArena + headsForArena * tilesOfOneHead;
    return bound == TileBound::None || tiles <= allowed ? 1 : allowed / tiles;
}

} // namespace weir::lower::tflite
