#include "lower/kernels/elementwise.h"

#include "base/invariant.h"
#include "lower/arrays/filters.h"

#include <algorithm>
#include <bit>
#include <cstring>

// The operands are broadcast to the output's shape, and one whose layout would make the kernels shallow or many is
// first copied into the output's layout. Their common loop nest is then cut into kernels.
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
bool followsWell(const Capabilities& capabilities, const Array& operand, const Array& output)
{
    if (operand.isDense() && output.isDense()) {
        return true;
    }
    const auto nest = loopNestOf({output, output, operand});
    if (!nest) {
        return false;
    }
    const int bytes = output.elementBytes;
    const Tiling alone = tilingOf(capabilities, *loopNestOf({output, output}), {bytes, bytes, bytes});
    const Tiling joint = tilingOf(capabilities, *nest, {bytes, bytes, operand.elementBytes});
    return joint.depth.size >= std::min<std::int64_t>(alone.depth.size, 2) && joint.kernels() <= 4 * alone.kernels();
}

/// An operand in the output's shape, repacked if its layout would make the operation slow.
Array aligned(Builder& builder, const Array& operand, const Array& output, OperandRole role)
{
    Array whole = spread(builder, operand, output.shape);
    if (output.isDense() && (whole.isDense() || (role == Second && operand.elements() == 1))) {
        return whole;
    }
    const std::vector<int> order = memoryOrderOf(output);
    if (role == Input && whole.repeats()) {
        return builder.packed(whole, order);
    }
    if (followsWell(builder.capabilities(), whole, output)) {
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

std::vector<Compute> tiled(const Capabilities& capabilities, Compute kernel, const std::vector<Array>& arrays,
                           bool broadcastsInput = false)
{
    const auto nest = loopNestOf(arrays);
    ensure(nest.has_value(), "the operands of an elementwise operation step together");
    placeAt(kernel.output, arrays[Output]);
    placeAt(kernel.input(), arrays[Input]);
    if (arrays.size() > Second) {
        placeAt(kernel.inputs[1], arrays[Second]);
    }
    const int inputBytes = arrays[Input].elementBytes;
    return kernelsOf(
        tilingOf(capabilities, *nest, {arrays[Output].elementBytes, inputBytes, inputBytes}, broadcastsInput), kernel);
}

/// Each channel costs a scale record, so a long run had better be many pixels.
void shortenDepth(Compute& kernel)
{
    const Extent size = kernel.output.size;
    const int depth = largestDivisor(size.depth, 32);
    if (size.width == 1 && size.depth > 64 && (depth >= 4 || size.depth > 1024)) {
        for (View* view : {&kernel.input(), &kernel.output}) {
            view->size = {size.height, size.depth / depth, depth};
            view->strideX = depth * program::bytesOf(view->type);
        }
    }
}

void emitTiled(Builder& builder, Compute kernel, const std::vector<Array>& arrays, bool broadcastsInput = false)
{
    for (Compute& each : tiled(builder.capabilities(), std::move(kernel), arrays, broadcastsInput)) {
        builder.add(std::move(each));
    }
}

/// Broadcasts both operands, so that neither is expanded first. False if no such kernel would do.
bool emitBothBroadcast(Builder& builder, const Compute& kernel, const Array& left, const Array& right,
                       const Array& output)
{
    const std::vector arrays{output, aligned(builder, left, output, Second), aligned(builder, right, output, Second)};
    const auto nest = loopNestOf(arrays);
    const auto isStill = [](const Loop& axis) { return axis.strides[Input] == 0 && axis.strides[Second] == 0; };
    if (!nest || std::ranges::any_of(*nest, isStill)) {
        return false;
    }
    emitTiled(builder, kernel, arrays, true);
    return true;
}

} // namespace

KernelSpec::KernelSpec(KernelKind kind, program::Scale scale, program::Rounding rounding)
    : arithmetic{.kind = kind, .rounding = rounding, .usesGlobalScale = takesOutputScale(kind), .outputScale = scale}
{
}

KernelSpec KernelSpec::clampedTo(ValueRange limits) const
{
    KernelSpec result = *this;
    result.clamp = limits;
    return result;
}

KernelSpec KernelSpec::withTable(SharedBlob newTable) const
{
    KernelSpec result = withFunction(program::ActivationFunction::Table);
    result.table = std::move(newTable);
    return result;
}

KernelSpec KernelSpec::withFunction(program::ActivationFunction function) const
{
    KernelSpec result = *this;
    result.arithmetic.activation.function = function;
    return result;
}

Compute KernelSpec::kernel(ElementFormat input, ElementFormat output) const
{
    Compute compute{.arithmetic = arithmetic,
                    .inputs = {View{.type = input.type, .zeroPoint = input.zeroPoint}},
                    .output = {.type = output.type, .zeroPoint = output.zeroPoint},
                    .table = table};
    const ValueRange limits = clamp.value_or(limitsOf(output.type));
    compute.arithmetic.activation.minimum = limits.lowest;
    compute.arithmetic.activation.maximum = limits.highest;
    return compute;
}

KernelSpec rescale(program::Scale scale, program::Rounding rounding)
{
    return KernelSpec(KernelKind::AveragePool, scale, rounding);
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

std::vector<std::int64_t> constantValuesOf(const Builder& builder, const Array& array)
{
    requireRoomFor(array.elements(), sizeof(std::int64_t));
    const Blob& bytes = *builder.constantOf(array);
    const int spareBits = program::isUnsigned(array.format.type) ? 0 : 64 - 8 * array.elementBytes;
    std::vector<std::int64_t> values = offsetsAlong(array.axes);
    for (std::int64_t& value : values) {
        const Bytes offset = array.offset + std::exchange(value, 0);
        std::memcpy(&value, &bytes[offset], array.elementBytes);
        value = value << spareBits >> spareBits;
    }
    return values;
}

Array mapped(Builder& builder, const Array& input, const ByteMap& map, ElementFormat format)
{
    Array output = builder.allocate(input.shape, format, memoryOrderOf(input));
    builder.move(input, output).map = std::make_shared<const ByteMap>(map);
    return output;
}

Shape broadcastShapeOf(const Array& left, const Array& right)
{
    Shape shape = withRank(left.shape, right.rank());
    std::ranges::transform(shape, withRank(right.shape, left.rank()), shape.begin(),
                           [](int a, int b) { return std::max(a, b); });
    return shape;
}

std::vector<int> resultOrder(const Builder& builder, const Array& left, const Array& right)
{
    const auto weight = [&](const Array& array) {
        return std::tuple(builder.constantOf(array) == nullptr, array.elements(), !array.repeats());
    };
    const Array& leader = weight(right) > weight(left) ? right : left;
    return memoryOrderOf(leader.reshaped(withRank(leader.shape, std::max(left.rank(), right.rank()))));
}

void applyInto(Builder& builder, const KernelSpec& spec, const Array& input, const Array& output)
{
    emitTiled(builder, spec.kernel(input.format, output.format), {output, aligned(builder, input, output, Input)});
}

void applyInto(Builder& builder, const KernelSpec& spec, Array left, Array right, const Array& output)
{
    const bool swaps = wantsSwap(builder, left, right, output);
    if (swaps) {
        std::swap(left, right);
    }
    Compute kernel = spec.kernel(left.format, output.format);
    kernel.arithmetic.reversesOperands = swaps;
    kernel.inputs.push_back({.type = right.format.type, .zeroPoint = right.format.zeroPoint});
    if (builder.capabilities().hasSymmetricOperands && left.elements() < output.elements() &&
        emitBothBroadcast(builder, kernel, left, right, output)) {
        return;
    }
    std::vector<Array> arrays{output, aligned(builder, left, output, Input)};
    const auto uniform = uniformValueOf(builder, right);
    if (uniform && program::bytesOf(right.format.type) <= builder.capabilities().maxScalarBytes) {
        kernel.arithmetic.scalar = static_cast<int>(*uniform);
    } else {
        arrays.push_back(aligned(builder, uniform ? scalar(builder, *uniform) : right, output, Second));
        if (!loopNestOf(arrays)) {
            arrays[Input] = builder.packed(arrays[Input], memoryOrderOf(output));
        }
    }
    emitTiled(builder, std::move(kernel), arrays);
}

Array apply(Builder& builder, const KernelSpec& spec, const Array& input, ElementFormat format)
{
    Array output = builder.allocate(input.shape, format, memoryOrderOf(input));
    applyInto(builder, spec, input, output);
    return output;
}

Array apply(Builder& builder, const KernelSpec& spec, const Array& left, const Array& right, ElementFormat format)
{
    Array output = builder.allocate(broadcastShapeOf(left, right), format, resultOrder(builder, left, right));
    applyInto(builder, spec, left, right, output);
    return output;
}

void applyPerPixel(Builder& builder, Compute kernel, const Array& input, const Array& output)
{
    const auto pixelsOf = [](const Array& array) { return sliced(array, array.rank() - 1, {0}); };
    const auto dimensions = dimensionsOf(input);
    const bool suits = dimensions && !input.repeats() &&
                       dimensions->back() == merged({{input.shape.back(), input.elementBytes}}) &&
                       loopNestOf({pixelsOf(output), pixelsOf(input)});
    const Array source = suits ? input : builder.packed(input);
    placeAt(kernel.input(), source);
    placeAt(kernel.output, output);
    constexpr std::array noDepth{-1, -1, -1};
    for (Compute& each : kernelsOf(
             tilingOf(builder.capabilities(), *loopNestOf({pixelsOf(output), pixelsOf(source)}), noDepth), kernel)) {
        each.input().size.depth = input.shape.back();
        each.output.size.depth = output.shape.back();
        builder.add(std::move(each));
    }
}

Array scalar(Builder& builder, std::int64_t value, ElementFormat format)
{
    return builder.constant({value}, {}, format);
}

Array widened(Builder& builder, const Array& input, std::uint32_t factor)
{
    Array output = builder.allocate(input.shape, plainInt32, memoryOrderOf(input));
    if (input.format.type == program::ElementType::Int8) {
        applyInto(builder, rescale({factor, 0}), input, output);
    } else if (input.format.type == program::ElementType::Int16 && factor <= 32767) {
        applyInto(builder, KernelSpec(KernelKind::Mul), input, scalar(builder, factor, plainInt16), output);
    } else {
        applyWeight(builder, input, 1, {0, {factor, 0}}, output);
    }
    return output;
}

void applyWeight(Builder& builder, const Array& input, int weight, weights::ScaleRecord record, const Array& output)
{
    const KernelSpec spec(KernelKind::Depthwise, {}, program::Rounding::Natural);
    for (Compute& kernel : tiled(builder.capabilities(), spec.kernel(input.format, output.format),
                                 {output, aligned(builder, input, output, Input)})) {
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
    KernelSpec spec(KernelKind::Mul, {1, scale.shift}, rounding);
    spec.clamp = clamp;
    applyInto(builder, spec, wide, scalar(builder, scale.multiplier), output);
}

Array scaledCopy(Builder& builder, const Array& wide, program::Scale scale, ElementFormat format)
{
    Array result = builder.allocate(wide.shape, format, memoryOrderOf(wide));
    scaleInto(builder, wide, scale, program::Rounding::Double, result);
    return result;
}

program::Scale dividingScale(const Capabilities& capabilities, int count)
{
    if (count == 1) {
        return {};
    }
    const int bits = static_cast<int>(std::bit_width(static_cast<unsigned>(count - 1)));
    const int shift = capabilities.multiplierBits - 1 + bits;
    const std::uint64_t numerator = (std::uint64_t{1} << shift) + (std::uint64_t{1} << bits);
    return {static_cast<std::uint32_t>(numerator / count), shift};
}

} // namespace weir::lower
