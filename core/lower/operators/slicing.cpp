#include "lower/conditions.h"
#include "lower/operators/families.h"
#include "lower/strands.h"
#include "model/slice.h"

namespace weir::lower {
namespace {

void lowerSlice(Builder& builder, const Site& site)
{
    const std::vector<SliceAxis> axes = resolveSlice(site.operands()).value().axes;
    Array array = builder.arrayOf(site.op.input(0));
    // Backward runs are copies, so they come last, when there is least to copy.
    for (const bool isBackward : {false, true}) {
        for (int dimension = 0; dimension < array.rank(); ++dimension) {
            if (const SliceAxis axis = axes[dimension]; (axis.step < 0) == isBackward) {
                array = taken(builder, array, dimension, {axis.begin, axis.count, axis.step});
            }
        }
    }
    builder.define(site.op.outputs[0], array);
}

void lowerSplit(Builder& builder, const Site& site)
{
    const bool isEven = site.op.code == OpCode::Split;
    const bool isUnpack = site.op.code == OpCode::Unpack;
    const Array whole = builder.arrayOf(site.op.input(isEven ? 1 : 0));
    const int given = isUnpack ? site.op.options.axis : site.integers(isEven ? 0 : 2).front();
    const int axis = Operands::resolveAxis(given, whole.shape.size());
    int first = 0;
    for (const TensorId part : site.op.outputs) {
        const int count = isUnpack ? 1 : site.graph.tensors[part].shape[axis];
        builder.define(part, taken(builder, whole, axis, {first, count}));
        first += count;
    }
}

/// A GATHER or GATHER_ND as positions along one dimension of its input, reshaped so that batches come first.
struct Selection {
    Shape shape;
    int dimension;
    std::vector<std::vector<int>> positions; ///< For each batch.

    explicit Selection(const Site& site)
    {
        const Shape& input = site.input().shape;
        const bool isNd = site.op.code == OpCode::GatherNd;
        const int first = isNd ? 0 : Operands::resolveAxis(site.op.options.axis, input.size());
        const int axes = isNd ? site.input(1).shape.back() : 1;
        const int given = site.op.options.batchDims;
        const int batchAxes = given + (given < 0 ? static_cast<int>(site.input(1).shape.size()) : 0);
        shape = {productOf(input, 0, batchAxes)};
        shape.insert(shape.end(), input.begin() + batchAxes, input.begin() + first);
        dimension = static_cast<int>(shape.size());
        shape.push_back(productOf(input, first, first + axes));
        shape.insert(shape.end(), input.begin() + first + axes, input.end());

        const std::vector<std::int64_t> indices = integersOf(site.input(1));
        const std::size_t count = indices.size() / axes / shape[0];
        positions.assign(shape[0], std::vector<int>(count));
        for (std::size_t i = 0; i < indices.size(); ++i) {
            int& position = positions[i / axes / count][i / axes % count];
            position = position * input[first + i % axes] + static_cast<int>(indices[i]);
        }
    }
};

void lowerGather(Builder& builder, const Site& site)
{
    const auto [shape, dimension, positions] = Selection(site);
    const Array input = builder.arrayOf(site.op.input(0)).reshaped(shape);
    if (shape[0] == 1) {
        builder.define(site.op.outputs[0], gathered(builder, input, dimension, positions[0]));
        return;
    }
    const Array output =
        builder.produce(site.op.outputs[0]).reshaped({shape[0], static_cast<int>(site.output().elements() / shape[0])});
    for (int batch = 0; batch < shape[0]; ++batch) {
        const Array part = gathered(builder, taken(builder, input, 0, {batch}), dimension, positions[batch]);
        builder.move(part, sliced(output, 0, {batch}).reshaped(part.shape));
    }
}

Finding scatteredIndices(const Site& site)
{
    std::size_t runs = 0;
    for (const Selection selection(site); const std::vector<int>& positions : selection.positions) {
        runs += strandsOf(positions).size();
    }
    return findingIf(runs > 512, "They form {} runs.", runs);
}

} // namespace

std::vector<Rule> slicingRules()
{
    const std::string view = "A view that its readers take, copied only for a reader that needs another layout.";
    return {
        {{OpCode::Slice, OpCode::StridedSlice},
         view + " A negative stride is a copy.",
         {constantInputs("Bounds and strides", {1, 2, 3})},
         lowerSlice},
        {{OpCode::Split}, view, {constantInputs("The axis", {0})}, lowerSplit},
        {{OpCode::SplitV}, view, {constantInputs("Sizes and the axis", {1, 2})}, lowerSplit},
        {{OpCode::Unpack}, view, {}, lowerSplit},
        {{OpCode::Gather, OpCode::GatherNd},
         "A view or a copy for each evenly spaced run of indices; on the last axis, a 1x1 convolution.",
         {{"Indices must be constant.", "Do the look-up in the application, or keep it at an end of the model.",
           constantInputs("", {1}).check},
          {"The indices must form at most 512 evenly spaced runs.", "Gather in several steps.", scatteredIndices}},
         lowerGather},
    };
}

} // namespace weir::lower
