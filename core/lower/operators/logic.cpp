#include "lower/conditions.h"
#include "lower/formula.h"
#include "lower/operators/families.h"
#include "lower/scales.h"

#include <algorithm>

namespace weir::lower {
namespace {

using program::KernelKind;

/// The reference compares 8-bit data in units of 1/256, and int16 as it is stored.
Array comparable(Builder& builder, const Site& site, std::size_t position)
{
    Array input = builder.arrayOf(site.op.input(position));
    if (input.elementBytes == 2) {
        return input;
    }
    return scaledCopy(builder, widened(builder, input, 256), scaleOf(site.input(position).scale()));
}

void lowerComparison(Builder& builder, const Site& site)
{
    const Array left = comparable(builder, site, 0);
    const Array difference = apply(builder, Formula(KernelKind::Sub), left, comparable(builder, site, 1));
    // Saturation keeps the sign, which a table then turns into the answer.
    const Array sign = scaledCopy(builder, difference, {}, Format{});
    const OpCode code = site.op.code;
    const bool ifBelow = code == OpCode::Less || code == OpCode::LessEqual || code == OpCode::NotEqual;
    const bool ifAbove = code == OpCode::Greater || code == OpCode::GreaterEqual || code == OpCode::NotEqual;
    auto map = std::make_shared<ByteMap>();
    std::fill_n(map->begin(), 128, ifAbove);
    std::fill_n(map->begin() + 128, 128, ifBelow);
    map->front() = code == OpCode::Equal || code == OpCode::LessEqual || code == OpCode::GreaterEqual;
    const Array output = builder.produce(site.op.outputs[0], memoryOrderOf(sign));
    builder.move(sign, output).map = map;
}

void lowerConnective(Builder& builder, const Site& site)
{
    const Array left = builder.arrayOf(site.op.input(0));
    const Array right = builder.arrayOf(site.op.input(1));
    const Formula formula(site.op.code == OpCode::LogicalOr ? KernelKind::Max : KernelKind::Min);
    builder.define(site.op.outputs[0], apply(builder, formula, left, right, left.format));
}

/// The type's highest value where the condition is `wanted`, and its lowest elsewhere.
Array maskOf(Builder& builder, const Site& site, bool wanted, Format format)
{
    const Tensor& condition = site.input(0);
    Shape shape = condition.shape;
    if (site.op.code == OpCode::Select && shape.size() == 1) {
        shape.resize(std::max<std::size_t>(site.output().shape.size(), 1), 1);
    }
    const ValueRange limits = limitsOf(format.type);
    const auto maskFor = [&](std::int64_t value) { return (value != 0) == wanted ? limits.highest : limits.lowest; };
    if (condition.isConstant()) {
        std::vector<std::int64_t> values = integersOf(condition);
        std::ranges::transform(values, values.begin(), maskFor);
        return builder.constant(values, shape, format);
    }
    const Array flags = builder.arrayOf(site.op.input(0)).reshaped(shape);
    Array mask = builder.allocate(shape, format, memoryOrderOf(flags));
    if (mask.elementBytes == 1) {
        auto map = std::make_shared<ByteMap>();
        map->fill(static_cast<std::uint8_t>(maskFor(1)));
        map->front() = static_cast<std::uint8_t>(maskFor(0));
        builder.move(flags, mask).map = map;
    } else {
        applyWeight(builder, flags, wanted ? 2 : -2, {wanted ? -1 : 1, {32768, 0}}, mask);
    }
    return mask;
}

void lowerSelection(Builder& builder, const Site& site)
{
    const Format format = formatOf(site.output()).raw();
    const auto masked = [&](std::size_t position) {
        const Array mask = maskOf(builder, site, position == 1, format);
        return apply(builder, Formula(KernelKind::Min), builder.arrayOf(site.op.input(position)).raw(), mask, format);
    };
    const Array chosen = masked(1);
    builder.define(site.op.outputs[0], apply(builder, Formula(KernelKind::Max), chosen, masked(2), format));
}

} // namespace

std::vector<Rule> logicRules()
{
    using enum OpCode;
    return {
        {{Equal, NotEqual, Greater, GreaterEqual, Less, LessEqual},
         "A subtraction in 32 bits, and a table of its sign.",
         {inputType(quantisedTypes(), {0, 1}), singleScales({0, 1}), moderateFactor([](const Site& site) {
              return 2.0 * std::max(site.input(0).scale(), site.input(1).scale());
          })},
         lowerComparison,
         true},
        {{LogicalAnd, LogicalOr},
         "A minimum or maximum of bytes.",
         {sharedType({DataType::Bool}, {0, 1})},
         lowerConnective,
         true},
        {{Select, SelectV2},
         "Each side's minimum with a mask, and the maximum of the two.",
         {sharedType({DataType::Int8, DataType::UInt8, DataType::Int16, DataType::Bool}, {1, 2})},
         lowerSelection,
         true},
    };
}

} // namespace weir::lower
