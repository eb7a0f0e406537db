#include "lower/kernels/elementwise.h"
#include "lower/kernels/gather.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"
#include "model/slice.h"

namespace weir::lower::tflite {
namespace {

void lowerSlice(TensorBuilder& builder, const OperatorContext& context)
{
    const std::vector<SliceAxis> axes = resolveSlice(context.operands()).value().axes;
    Array array = builder.arrayOf(context.op.input(0));
    // Backward runs are copies, so they come last, when there is least to copy.
    for (const bool isBackward : {false, true}) {
        for (int dimension = 0; dimension < array.rank(); ++dimension) {
            if (const SliceAxis axis = axes[dimension]; (axis.step < 0) == isBackward) {
                array = slicedOrCopied(builder, array, dimension, {axis.begin, axis.count, axis.step});
            }
        }
    }
    builder.define(context.op.outputs[0], array);
}

void lowerSplit(TensorBuilder& builder, const OperatorContext& context)
{
    const bool isEven = context.op.code == OpCode::Split;
    const bool isUnpack = context.op.code == OpCode::Unpack;
    const Array whole = builder.arrayOf(context.op.input(isEven ? 1 : 0));
    const int given = isUnpack ? context.op.options.axis : context.integers(isEven ? 0 : 2).front();
    const int axis = Operands::resolveAxis(given, whole.shape.size());
    int first = 0;
    for (const TensorId part : context.op.outputs) {
        const int count = isUnpack ? 1 : context.model.tensors[part].shape[axis];
        builder.define(part, slicedOrCopied(builder, whole, axis, {first, count}));
        first += count;
    }
}

/// A GATHER or GATHER_ND as one along a single dimension of its input, reshaped so that batches come first.
struct GatherShape {
    Shape shape;
    int dimension;
    int first; ///< Of the input's axes that make up that dimension.
    int axes;

    explicit GatherShape(const OperatorContext& context)
    {
        const Shape& input = context.input().shape;
        const bool isNd = context.op.code == OpCode::GatherNd;
        first = isNd ? 0 : Operands::resolveAxis(context.op.options.axis, input.size());
        axes = isNd ? context.input(1).shape.back() : 1;
        const int given = context.op.options.batchDims;
        const int batchAxes = given + (given < 0 ? static_cast<int>(context.input(1).shape.size()) : 0);
        shape = {productOf(input, 0, batchAxes)};
        shape.insert(shape.end(), input.begin() + batchAxes, input.begin() + first);
        dimension = static_cast<int>(shape.size());
        shape.push_back(productOf(input, first, first + axes));
        shape.insert(shape.end(), input.begin() + first + axes, input.end());
    }
};

/// The same, with its constant positions along that dimension.
struct GatherPositions {
    Shape shape;
    int dimension;
    std::vector<std::vector<int>> positions; ///< For each batch.

    explicit GatherPositions(const OperatorContext& context)
    {
        const Shape& input = context.input().shape;
        const auto [whole, gathered, first, axes] = GatherShape(context);
        shape = whole;
        dimension = gathered;
        const std::vector<std::int64_t> indices = integersOf(context.input(1));
        const std::size_t count = indices.size() / axes / shape[0];
        positions.assign(shape[0], std::vector<int>(count));
        for (std::size_t i = 0; i < indices.size(); ++i) {
            int& position = positions[i / axes / count][i / axes % count];
            position = position * input[first + i % axes] + static_cast<int>(indices[i]);
        }
    }
};

int mostIndices(const Capabilities& capabilities)
{
    return capabilities.maxSize - 1;
}

/// Whether one indexed DMA takes the place of several copies.
bool prefersLookUp(Builder& builder, const std::vector<int>& positions, Bytes bytes)
{
    return builder.capabilities().hasIndexedDma && std::ssize(positions) <= mostIndices(builder.capabilities()) &&
           slicePairsOf(positions).size() > 1 && builder.takes(Alternative::IndexedGather, bytes);
}

/// As batches, planes, rows and the elements of a row. The first dimension of `shape` is the batches.
Array tableOf(const Array& input, const Shape& shape, int dimension)
{
    return input.reshaped({shape[0], productOf(shape, 1, dimension), shape[dimension],
                           productOf(shape, dimension + 1, static_cast<int>(shape.size()))});
}

void lowerGather(TensorBuilder& builder, const OperatorContext& context)
{
    const auto [shape, dimension, positions] = GatherPositions(context);
    const Array input = builder.arrayOf(context.op.input(0)).reshaped(shape);
    if (shape[0] == 1 && prefersLookUp(builder, positions[0], context.output().bytes())) {
        const int count = static_cast<int>(positions[0].size());
        const std::vector<std::int64_t> indices(positions[0].begin(), positions[0].end());
        builder.define(context.op.outputs[0], lookedUp(builder, tableOf(input, shape, dimension),
                                                       builder.constant(indices, {1, count}, plainInt32)));
        return;
    }
    if (shape[0] == 1) {
        builder.define(context.op.outputs[0], gathered(builder, input, dimension, positions[0]));
        return;
    }
    const Array output = builder.produce(context.op.outputs[0])
                             .reshaped({shape[0], static_cast<int>(context.output().elements() / shape[0])});
    for (int batch = 0; batch < shape[0]; ++batch) {
        const Array part = gathered(builder, slicedOrCopied(builder, input, 0, {batch}), dimension, positions[batch]);
        builder.move(part, sliced(output, 0, {batch}).reshaped(part.shape));
    }
}

/// As int32, with one for each result.
Array computedIndicesOf(TensorBuilder& builder, const OperatorContext& context, const GatherShape& gather)
{
    Array indices = builder.arrayOf(context.op.input(1)).raw();
    if (indices.elementBytes != 4) {
        indices =
            indices.elementBytes < 4 ? widened(builder, indices) : builder.packed(lowPartsOf(indices, plainInt32));
    }
    if (gather.axes == 1) {
        return indices;
    }
    std::vector<std::int64_t> strides(gather.axes);
    for (int axis = 0; axis < gather.axes; ++axis) {
        strides[axis] = productOf(context.input().shape, axis + 1, gather.axes);
    }
    const int count = static_cast<int>(indices.elements() / gather.axes);
    const Array terms = apply(builder, KernelSpec(program::KernelKind::Mul), indices.reshaped({count, gather.axes}),
                              builder.constant(strides, {gather.axes}, plainInt32));
    Array sums = builder.allocate({count, 1}, plainInt32);
    applyPerPixel(builder, KernelSpec(program::KernelKind::ReduceSum).kernel(plainInt32, plainInt32), terms, sums);
    return sums;
}

void lowerComputedGather(TensorBuilder& builder, const OperatorContext& context)
{
    const GatherShape gather(context);
    const Shape& shape = gather.shape;
    const Array table = tableOf(builder.arrayOf(context.op.input(0)), shape, gather.dimension);
    const Array indices = computedIndicesOf(builder, context, gather);
    builder.define(
        context.op.outputs[0],
        lookedUp(builder, table, indices.reshaped({shape[0], static_cast<int>(indices.elements() / shape[0])})));
}

Finding unusableIndices(const OperatorContext& context)
{
    const Tensor& indices = context.input(1);
    const GatherShape gather(context);
    const bool isSigned =
        indices.type == DataType::Int16 || indices.type == DataType::Int32 || indices.type == DataType::Int64;
    const std::int64_t most =
        std::max<std::int64_t>(gather.shape[0], indices.elements() / gather.axes / gather.shape[0]);
    return findingIf(!isSigned || most > mostIndices(context.capabilities()), "They are {}, of the shape {}.",
                     nameOf(indices.type), formatShape(indices.shape));
}

Finding scatteredIndices(const OperatorContext& context)
{
    std::size_t runs = 0;
    for (const GatherPositions selection(context); const std::vector<int>& positions : selection.positions) {
        runs += slicePairsOf(positions).size();
    }
    return findingIf(runs > 512, "They form {} runs.", runs);
}

} // namespace

std::vector<OperatorRule> slicingRules()
{
    const std::string view = "A view that its readers take, copied only for a reader that needs another layout.";
    return {
        {.codes = {OpCode::Slice, OpCode::StridedSlice},
         .forms = {{view + " A negative stride is a copy.",
                    {constantInputs("Bounds and strides", {1, 2, 3})},
                    lowerSlice}}},
        {.codes = {OpCode::Split}, .forms = {{view, {constantInputs("The axis", {0})}, lowerSplit}}},
        {.codes = {OpCode::SplitV}, .forms = {{view, {constantInputs("Sizes and the axis", {1, 2})}, lowerSplit}}},
        {.codes = {OpCode::Unpack}, .forms = {{view, {}, lowerSplit}}},
        {.codes = {OpCode::Gather, OpCode::GatherNd},
         .forms =
             {{"With computed indices, one indexed DMA. An index that is out of range leaves its slice unwritten, "
               "where the reference reports an error.",
               {{Sentence("Indices must be int16, int32 or int64, in at most {0} batches of at most {0}.", mostIndices),
                 "Gather in several steps.", unusableIndices}},
               lowerComputedGather,
               [](const Capabilities& all) { return all.hasIndexedDma; },
               [](const OperatorContext& context) { return !context.input(1).isConstant(); }},
              {"A view or a copy for each evenly spaced run of indices; on the last axis, a 1x1 convolution.",
               {{"Indices must be constant.", "Do the look-up in the application, or keep it at an end of the model.",
                 constantInputs("", {1}).check},
                {"The indices must form at most 512 evenly spaced runs.", "Gather in several steps.",
                 scatteredIndices}},
               lowerGather}}},
    };
}

} // namespace weir::lower::tflite
