#include "lower/formula.h"

#include "base/invariant.h"

#include <algorithm>

namespace weir::lower {
namespace {

using program::KernelKind;

bool takesOutputScale(KernelKind kind)
{
    return !program::hasWeights(kind) && kind != KernelKind::MaxPool && kind != KernelKind::Min &&
           kind != KernelKind::Max && kind < KernelKind::Clz;
}

void placeAt(View& view, const Array& array)
{
    view.value = array.value;
    view.offset = array.offset;
}

Array spread(Builder& builder, const Array& array, const Shape& shape)
{
    return broadcast(array.elements() == elementsOf(shape) ? array : builder.separable(array), shape);
}

/// Whether an operand can step along with the output without narrowing its depth or needing many more kernels.
bool followsWell(const Array& operand, const Array& output)
{
    const auto lattice = latticeOf({output, output, operand});
    if (!lattice) {
        return false;
    }
    const int bytes = output.elementBytes;
    const Tiling alone = tilingOf(*latticeOf({output, output}), {bytes, bytes, bytes});
    const Tiling joint = tilingOf(*lattice, {bytes, bytes, operand.elementBytes});
    return joint.depth.size >= std::min<std::int64_t>(alone.depth.size, 2) && joint.kernels() <= 4 * alone.kernels();
}

/// An operand in the output's shape, repacked if its layout would make the operation slow.
Array aligned(Builder& builder, const Array& operand, const Array& output, Role role)
{
    Array whole = spread(builder, operand, output.shape);
    const std::vector<int> order = memoryOrderOf(output);
    if (role == Input && whole.repeats()) {
        return builder.packed(whole, order);
    }
    if (followsWell(whole, output)) {
        return whole;
    }
    const bool isFull = operand.elements() == output.elements();
    const Array ranked = operand.reshaped(isFull ? output.shape : withRank(operand.shape, output.rank()));
    const bool isPacked = dimensionsOf(ranked) && transposed(ranked, order).isDense();
    return isPacked ? whole : broadcast(builder.packed(ranked, order), output.shape);
}

/// Whether the left operand had better be the second input, which alone can be broadcast or be a scalar.
bool wantsSwap(const Builder& builder, const Array& left, const Array& right, const Array& output)
{
    const auto isPartial = [&](const Array& array) { return array.repeats() || array.elements() < output.elements(); };
    if (isPartial(left) != isPartial(right)) {
        return isPartial(left);
    }
    // If both are partial, the first input is expanded: at run time, unless that costs little flash.
    constexpr Bytes smallConstant = 1024;
    const bool expandsConstant = isPartial(left) && output.elements() * left.elementBytes <= smallConstant;
    return builder.constantOf(expandsConstant ? right : left) != nullptr;
}

std::vector<Compute> tiled(Compute kernel, const std::vector<Array>& arrays)
{
    const auto lattice = latticeOf(arrays);
    ensure(lattice.has_value(), "the operands of an elementwise operation step together");
    placeAt(kernel.output, arrays[Output]);
    placeAt(kernel.input, arrays[Input]);
    if (arrays.size() > Second) {
        placeAt(kernel.secondInput, arrays[Second]);
    }
    const int inputBytes = arrays[Input].elementBytes;
    return kernelsOf(tilingOf(*lattice, {arrays[Output].elementBytes, inputBytes, inputBytes}), kernel);
}

/// Each channel costs a scale record, so a long run had better be many pixels.
void shortenDepth(Compute& kernel)
{
    const Extent size = kernel.output.size;
    const int depth = largestDivisor(size.depth, 32);
    if (size.width == 1 && size.depth > 64 && (depth >= 4 || size.depth > 1024)) {
        for (View* view : {&kernel.input, &kernel.output}) {
            view->size = {size.height, size.depth / depth, depth};
            view->strideX = depth * program::bytesOf(view->type);
        }
    }
}

void emitTiled(Builder& builder, Compute kernel, const std::vector<Array>& arrays)
{
    for (Compute& each : tiled(std::move(kernel), arrays)) {
        builder.add(std::move(each));
    }
}

} // namespace

Formula::Formula(KernelKind kind, program::Scale scale, program::Rounding rounding)
    : arithmetic{.kind = kind, .rounding = rounding, .usesGlobalScale = takesOutputScale(kind), .outputScale = scale}
{
}

Formula Formula::clampedTo(ValueRange limits) const
{
    Formula result = *this;
    result.clamp = limits;
    return result;
}

Formula Formula::through(SharedBlob newTable) const
{
    Formula result = through(program::ActivationFunction::Table);
    result.table = std::move(newTable);
    return result;
}

Formula Formula::through(program::ActivationFunction function) const
{
    Formula result = *this;
    result.arithmetic.activation.function = function;
    return result;
}

Compute Formula::kernel(Format input, Format output) const
{
    Compute compute{.arithmetic = arithmetic,
                    .input = {.type = input.type, .zeroPoint = input.zeroPoint},
                    .output = {.type = output.type, .zeroPoint = output.zeroPoint},
                    .table = table};
    const ValueRange limits = clamp.value_or(limitsOf(output.type));
    compute.arithmetic.activation.minimum = limits.lowest;
    compute.arithmetic.activation.maximum = limits.highest;
    return compute;
}

Formula rescale(program::Scale scale, program::Rounding rounding)
{
    return Formula(KernelKind::AveragePool, scale, rounding);
}

std::optional<std::int64_t> uniformValueOf(const Builder& builder, const Array& array)
{
    const SharedBlob bytes = builder.constantOf(array);
    if (!bytes || (!builder.isWholeValue(array) && std::ssize(*bytes) != array.elementBytes) ||
        !std::equal(bytes->begin() + array.elementBytes, bytes->end(), bytes->begin())) {
        return std::nullopt;
    }
    const bool isUnsigned = array.format.type == program::ElementType::UInt8;
    const DataType type = array.elementBytes == 4   ? DataType::Int32
                          : array.elementBytes == 2 ? DataType::Int16
                          : isUnsigned              ? DataType::UInt8
                                                    : DataType::Int8;
    return integersOf(*bytes, type, 1).front();
}

std::vector<int> resultOrder(const Builder& builder, const Array& left, const Array& right)
{
    const auto weight = [&](const Array& array) {
        return std::tuple(builder.constantOf(array) == nullptr, array.elements(), !array.repeats());
    };
    const Array& leader = weight(right) > weight(left) ? right : left;
    return memoryOrderOf(leader.reshaped(withRank(leader.shape, std::max(left.rank(), right.rank()))));
}

void applyInto(Builder& builder, const Formula& formula, const Array& input, const Array& output)
{
    emitTiled(builder, formula.kernel(input.format, output.format), {output, aligned(builder, input, output, Input)});
}

void applyInto(Builder& builder, const Formula& formula, Array left, Array right, const Array& output)
{
    const bool swaps = wantsSwap(builder, left, right, output);
    if (swaps) {
        std::swap(left, right);
    }
    Compute kernel = formula.kernel(left.format, output.format);
    kernel.arithmetic.reversesOperands = swaps;
    kernel.secondInput = {.type = right.format.type, .zeroPoint = right.format.zeroPoint};
    std::vector<Array> arrays{output, aligned(builder, left, output, Input)};
    const auto uniform = uniformValueOf(builder, right);
    if (uniform && right.format.type != program::ElementType::Int32) {
        kernel.arithmetic.scalar = static_cast<int>(*uniform);
    } else {
        arrays.push_back(aligned(builder, uniform ? scalar(builder, *uniform) : right, output, Second));
        if (!latticeOf(arrays)) {
            arrays[Input] = builder.packed(arrays[Input], memoryOrderOf(output));
        }
    }
    emitTiled(builder, std::move(kernel), arrays);
}

Array apply(Builder& builder, const Formula& formula, const Array& input, Format format)
{
    Array output = builder.allocate(input.shape, format, memoryOrderOf(input));
    applyInto(builder, formula, input, output);
    return output;
}

Array apply(Builder& builder, const Formula& formula, const Array& left, const Array& right, Format format)
{
    Shape shape = withRank(left.shape, right.rank());
    std::ranges::transform(shape, withRank(right.shape, left.rank()), shape.begin(),
                           [](int a, int b) { return std::max(a, b); });
    Array output = builder.allocate(shape, format, resultOrder(builder, left, right));
    applyInto(builder, formula, left, right, output);
    return output;
}

void applyPerPixel(Builder& builder, Compute kernel, const Array& input, const Array& output)
{
    const auto pixelsOf = [](const Array& array) { return sliced(array, array.rank() - 1, {0}); };
    const auto dimensions = dimensionsOf(input);
    const bool suits = dimensions && !input.repeats() &&
                       dimensions->back() == merged({{input.shape.back(), input.elementBytes}}) &&
                       latticeOf({pixelsOf(output), pixelsOf(input)});
    const Array source = suits ? input : builder.packed(input);
    placeAt(kernel.input, source);
    placeAt(kernel.output, output);
    constexpr std::array noDepth{-1, -1, -1};
    for (Compute& each : kernelsOf(tilingOf(*latticeOf({pixelsOf(output), pixelsOf(source)}), noDepth), kernel)) {
        each.input.size.depth = input.shape.back();
        each.output.size.depth = output.shape.back();
        builder.add(std::move(each));
    }
}

Array scalar(Builder& builder, std::int64_t value, Format format)
{
    return builder.constant({value}, {}, format);
}

Array widened(Builder& builder, const Array& input, std::uint32_t factor)
{
    Array output = builder.allocate(input.shape, plainInt32, memoryOrderOf(input));
    if (input.format.type == program::ElementType::Int8) {
        applyInto(builder, rescale({factor, 0}), input, output);
    } else if (input.format.type == program::ElementType::Int16 && factor <= 32767) {
        applyInto(builder, Formula(KernelKind::Mul), input, scalar(builder, factor, plainInt16), output);
    } else {
        applyWeight(builder, input, 1, {0, {factor, 0}}, output);
    }
    return output;
}

void applyWeight(Builder& builder, const Array& input, int weight, weights::ScaleRecord record, const Array& output)
{
    const Formula formula(KernelKind::Depthwise, {}, program::Rounding::Natural);
    for (Compute& kernel :
         tiled(formula.kernel(input.format, output.format), {output, aligned(builder, input, output, Input)})) {
        shortenDepth(kernel);
        const int depth = kernel.output.size.depth;
        kernel.filter = shareFilter({.outputs = depth, .values = std::vector<std::int16_t>(depth, weight)});
        kernel.records.assign(depth, record);
        builder.add(std::move(kernel));
    }
}

void scaleInto(Builder& builder, const Array& wide, program::Scale scale, program::Rounding rounding,
               const Array& output, std::optional<ValueRange> clamp)
{
    Formula formula(KernelKind::Mul, {1, scale.shift}, rounding);
    formula.clamp = clamp;
    applyInto(builder, formula, wide, scalar(builder, scale.multiplier), output);
}

Array scaledCopy(Builder& builder, const Array& wide, program::Scale scale, Format format)
{
    Array result = builder.allocate(wide.shape, format, memoryOrderOf(wide));
    scaleInto(builder, wide, scale, program::Rounding::Double, result);
    return result;
}

} // namespace weir::lower
