#include "reference/tosa/pointwise.h"

#include <algorithm>
#include <bit>

namespace weir::reference::tosa {
namespace {

std::int64_t asUnsigned(std::int64_t value, int bits)
{
    return value & ((std::int64_t{1} << bits) - 1);
}

bool fitsInt32(std::int64_t value)
{
    return value >= INT32_MIN && value <= INT32_MAX;
}

} // namespace

std::int64_t applyScale(std::int64_t value, std::int64_t multiplier, int shift, bool roundsTwice)
{
    __extension__ using Wide = __int128;
    constexpr Wide most = Wide{1} << 61;
    const int nudge = roundsTwice && shift > 31 ? 1 << 30 : 0;
    const Wide scaled = (Wide{value} * multiplier + (Wide{1} << shift >> 1) + (value < 0 ? -nudge : nudge)) >> shift;
    return static_cast<std::int64_t>(std::clamp(scaled, -most, most));
}

ElementFunction::ElementFunction(const Model& model, const Node& node, std::vector<Values> parameters)
    : m_node(node), m_parameters(std::move(parameters)), m_inputBits(bitsOf(model.tensors[node.inputs[0]].type)),
      m_outputBits(bitsOf(model.tensors[node.output()].type)), m_range(rangeOf(model.tensors[node.output()].type))
{
}

std::int64_t ElementFunction::operator()(const Operands& operands, std::size_t channel)
{
    const std::int64_t result = exactly(operands, channel);
    expect(m_range.clamp(result) == result, "a value overflows its type");
    return m_range.clamp(result);
}

void ElementFunction::expect(bool holds, const char* otherwise)
{
    if (!holds && m_brokenRule == nullptr) {
        m_brokenRule = otherwise;
    }
}

std::int64_t ElementFunction::wrapped(std::int64_t value) const
{
    return value << (64 - m_outputBits) >> (64 - m_outputBits);
}

std::int64_t ElementFunction::exactly(const Operands& operands, std::size_t channel)
{
    const auto [a, b, c] = operands;
    switch (m_node.op) {
    case Op::Rescale: return rescaled(a, channel);
    case Op::Clamp: return ValueRange{m_node.attributes.minimum, m_node.attributes.maximum}.clamp(a);
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return product(a, b);
    case Op::Abs: return std::abs(a);
    case Op::Maximum: return std::max(a, b);
    case Op::Minimum: return std::min(a, b);
    case Op::Negate:
        expect(a != INT32_MIN, "a value overflows its type");
        return m_range.clamp(m_parameters[1][0] - (a - m_parameters[0][0]));
    case Op::IntDiv: expect(b != 0, "a divisor is 0"); return b == 0 ? 0 : a / b;
    case Op::Table: return lookedUp(a);
    case Op::BitwiseAnd: return a & b;
    case Op::BitwiseOr: return a | b;
    case Op::BitwiseXor: return a ^ b;
    case Op::BitwiseNot: return ~a;
    case Op::Clz: return std::countl_zero(static_cast<std::uint32_t>(a));
    case Op::LogicalAnd: return a != 0 && b != 0 ? 1 : 0;
    case Op::LogicalOr: return a != 0 || b != 0 ? 1 : 0;
    case Op::LogicalXor: return (a != 0) != (b != 0) ? 1 : 0;
    case Op::LogicalNot: return a == 0 ? 1 : 0;
    case Op::Equal: return a == b ? 1 : 0;
    case Op::Greater: return a > b ? 1 : 0;
    case Op::GreaterEqual: return a >= b ? 1 : 0;
    case Op::Select: return a != 0 ? b : c;
    case Op::Cast: return m_range == ValueRange{0, 1} ? (a != 0 ? 1 : 0) : wrapped(a);
    default: return shifted(a, b);
    }
}

std::int64_t ElementFunction::rescaled(std::int64_t value, std::size_t channel)
{
    const Attributes& attributes = m_node.attributes;
    const auto inputOf = [&](std::int64_t stored) {
        return attributes.inputUnsigned ? asUnsigned(stored, m_inputBits) : stored;
    };
    const std::int64_t centred = inputOf(value) - inputOf(m_parameters[2][0]);
    const std::int64_t multiplier = m_parameters[0][channel];
    const std::int64_t stated = m_parameters[1][channel];
    expect(multiplier >= 0 && stated >= 2 && stated <= 62, "a multiplier or a shift is out of range");
    const int shift = static_cast<int>(ValueRange{0, 63}.clamp(stated));
    const std::int64_t half = shift > 0 ? std::int64_t{1} << (shift - 1) : 0;
    expect(!attributes.scale32 || (centred >= -half && centred < half), "a value is too large for its shift");

    const std::int64_t scaled = applyScale(centred, multiplier, shift, attributes.roundsTwice);
    const std::int64_t zeroPoint = m_parameters[3][0];
    expect(fitsInt32(scaled) && fitsInt32(scaled + zeroPoint), "a scaled value overflows 32 bits");
    if (!attributes.outputUnsigned) {
        return m_range.clamp(scaled + zeroPoint);
    }
    const ValueRange range{0, m_range.highest - m_range.lowest};
    return wrapped(range.clamp(scaled + asUnsigned(zeroPoint, m_outputBits)));
}

std::int64_t ElementFunction::product(std::int64_t left, std::int64_t right)
{
    const std::int64_t shift = m_parameters[0][0];
    expect(shift == 0 || (shift > 0 && shift <= 63 && m_inputBits == 32), "its shift is out of range");
    return shift > 0 && shift <= 63 ? applyScale(left, right, static_cast<int>(shift)) : wrapped(left * right);
}

std::int64_t ElementFunction::shifted(std::int64_t value, std::int64_t count)
{
    const int bits = static_cast<int>(ValueRange{0, m_inputBits - 1}.clamp(count));
    expect(bits == count, "a shift is out of range");
    if (m_node.op == Op::ArithmeticRightShift) {
        return m_node.attributes.rounds ? applyScale(value, 1, bits) : value >> bits;
    }
    return wrapped(m_node.op == Op::LogicalLeftShift ? value << bits : asUnsigned(value, m_inputBits) >> bits);
}

std::int64_t ElementFunction::lookedUp(std::int64_t value)
{
    const Values& table = m_parameters[0];
    if (m_inputBits == 8) {
        return table[value + 128];
    }
    const std::int64_t knot = (value + 32768) >> 7;
    const std::int64_t slope = table[knot + 1] - table[knot];
    expect(slope >= INT16_MIN && slope <= INT16_MAX, "a slope of its table overflows 16 bits");
    return 128 * table[knot] + slope * (value & 127);
}

Values runPointwise(const Call& call)
{
    const std::size_t count = call.node.data().size();
    const Shape& shape = call.output().shape;
    std::vector<Values> parameters;
    parameters.reserve(call.inputs.size());
    for (const Values* values : std::span(call.inputs).subspan(count)) {
        parameters.push_back(*values);
    }
    ElementFunction function(call.model, call.node, std::move(parameters));

    // Empty for an operand that is not broadcast.
    std::array<Values, 3> offsets;
    for (int position = 0; std::cmp_less(position, count); ++position) {
        offsets[position] =
            call.shape(position) == shape ? Values() : offsetsOf(shape, stridesOf(call.shape(position)));
    }
    const std::size_t channels = call.node.attributes.perChannel ? shape.back() : 1;
    Values result(call.output().elements());
    ElementFunction::Operands operands{};
    for (std::size_t i = 0, channel = 0; i < result.size(); ++i, channel = channel + 1 < channels ? channel + 1 : 0) {
        for (std::size_t position = 0; position < count; ++position) {
            operands[position] = (*call.inputs[position])[offsets[position].empty() ? i : offsets[position][i]];
        }
        result[i] = function(operands, channel);
    }
    requirePredictable(function.brokenRule(), call.node.op);
    return result;
}

} // namespace weir::reference::tosa
