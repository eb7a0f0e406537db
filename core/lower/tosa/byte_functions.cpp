#include "lower/tosa/byte_functions.h"

#include "reference/tosa/pointwise.h"

#include <algorithm>

namespace weir::lower::tosa {
namespace {

constexpr std::size_t mostSteps = 64;

class ByteFunctionFinder {
public:
    explicit ByteFunctionFinder(const Network& network) : functions(network.model.tensors.size()), m_network(network)
    {
        for (const Node& node : network.nodes) {
            if (isPointwise(node.op) && !node.attributes.perChannel) {
                functions[node.output()] = functionOf(node);
            }
        }
    }

    ByteFunctions functions;

private:
    [[nodiscard]] std::optional<ByteFunction> operandOf(TensorId id) const
    {
        const Tensor& tensor = m_network.tensor(id);
        ByteFunction function;
        if (tensor.isConstant()) {
            const Blob& bytes = *tensor.data;
            function.values.fill(static_cast<std::int32_t>(integersOf(bytes, tensor.type, 1).front()));
            const bool isUniform = std::equal(bytes.begin() + bitsOf(tensor.type) / 8, bytes.end(), bytes.begin());
            return isUniform && tensor.type != weir::tosa::int48 ? std::optional(function) : std::nullopt;
        }
        if (bitsOf(tensor.type) > 8) {
            return functions[id] && functions[id]->steps.size() < mostSteps ? std::optional(*functions[id])
                                                                            : std::nullopt;
        }
        function.source = id;
        for (int byte = 0; byte < 256; ++byte) {
            function.values[byte] = tensor.type == DataType::Bool ? byte : static_cast<std::int8_t>(byte);
        }
        return function;
    }

    /// Makes it a function of its source's own source, if there is one.
    [[nodiscard]] bool startEarlier(ByteFunction& function) const
    {
        const ByteFunction* before = functions[function.source].get();
        if (!before || !exists(before->source) || before->steps.size() + function.steps.size() > mostSteps) {
            return false;
        }
        const auto later = function.values;
        std::ranges::transform(before->values, function.values.begin(),
                               [&](std::int32_t value) { return later[static_cast<std::uint8_t>(value)]; });
        function.source = before->source;
        function.steps.insert(function.steps.begin(), before->steps.begin(), before->steps.end());
        return true;
    }

    /// Gives all operands one source, if they have one in common.
    [[nodiscard]] std::optional<TensorId> commonSourceOf(std::vector<ByteFunction>& operands) const
    {
        const auto position = [&](const ByteFunction& each) {
            return exists(each.source) ? m_network.producers[each.source] : -2;
        };
        while (true) {
            ByteFunction& latest = *std::ranges::max_element(operands, {}, position);
            const auto agrees = [&](const ByteFunction& each) {
                return !exists(each.source) || each.source == latest.source;
            };
            if (std::ranges::all_of(operands, agrees)) {
                return latest.source;
            }
            if (!startEarlier(latest)) {
                return std::nullopt;
            }
        }
    }

    [[nodiscard]] std::shared_ptr<const ByteFunction> functionOf(const Node& node) const
    {
        std::vector<ByteFunction> operands;
        for (const TensorId id : node.data()) {
            std::optional<ByteFunction> operand = operandOf(id);
            if (!operand) {
                return nullptr;
            }
            operands.push_back(std::move(*operand));
        }
        const std::optional<TensorId> source = commonSourceOf(operands);
        if (!source || (exists(*source) && m_network.tensor(*source).shape != m_network.tensor(node.output()).shape)) {
            return nullptr;
        }
        ByteFunction function{*source, evaluated(node, operands), {}};
        for (const ByteFunction& operand : operands) {
            std::ranges::copy_if(operand.steps, std::back_inserter(function.steps),
                                 [&](TensorId id) { return std::ranges::count(function.steps, id) == 0; });
        }
        const auto hasOneReader = [&](TensorId id) { return m_network.readers[id] == 1; };
        if (!isWide(m_network.tensor(node.output())) && exists(*source) && hasOneReader(*source) &&
            std::ranges::all_of(function.steps, hasOneReader)) {
            std::ignore = startEarlier(function);
        }
        function.steps.push_back(node.output());
        return std::make_shared<const ByteFunction>(std::move(function));
    }

    /// A byte for which the result is unpredictable may give anything.
    [[nodiscard]] std::array<std::int32_t, 256> evaluated(const Node& node,
                                                          const std::vector<ByteFunction>& operands) const
    {
        std::vector<reference::tosa::Values> parameters;
        parameters.reserve(node.inputs.size());
        for (const TensorId id : std::span(node.inputs).subspan(operands.size())) {
            parameters.push_back(integersOf(m_network.tensor(id)));
        }
        reference::tosa::ElementFunction function(m_network.model, node, std::move(parameters));
        std::array<std::int32_t, 256> values{};
        for (int byte = 0; byte < 256; ++byte) {
            reference::tosa::ElementFunction::Operands elements{};
            std::ranges::transform(operands, elements.begin(), [byte](const auto& each) { return each.values[byte]; });
            values[byte] = static_cast<std::int32_t>(function(elements));
        }
        return values;
    }

    const Network& m_network;
};

} // namespace

ByteFunctions byteFunctionsOf(const Network& network)
{
    return ByteFunctionFinder(network).functions;
}

} // namespace weir::lower::tosa
