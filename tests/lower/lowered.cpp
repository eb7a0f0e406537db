#include "lower/lowered.h"

#include "graph/dump.h"
#include "graph/verifier.h"
#include "lower/graph_runner.h"
#include "model/validate.h"
#include "reference/interpreter.h"

#include <algorithm>

namespace weir::test {
namespace {

bool isOnCpu(const graph::Operation& operation)
{
    const auto* call = std::get_if<graph::CpuCall>(&operation.work);
    return call != nullptr && !call->isBoundary;
}

} // namespace

Lowered::Lowered(Model source, lower::LoweringSettings given) : model(std::move(source)), settings(std::move(given))
{
    if (const auto valid = validate(model); !valid) {
        throw std::invalid_argument(valid.error().message);
    }
    graph = lower::lowerModel(model, settings);
}

std::string Lowered::fault() const
{
    const std::vector inputs{seededInputs(model, 1), seededInputs(model, 2)};
    reference::Interpreter interpreter(model);
    const std::vector expected{interpreter.invoke(inputs[0]).value(), interpreter.invoke(inputs[1]).value()};
    const auto faultOf = [&](const graph::Graph& lowering) {
        std::string text = graph::dataflowFaultOf(lowering).value_or("");
        const std::vector<Values> outputs = runGraph(model, lowering, inputs);
        for (std::size_t run = 0; run < inputs.size() && text.empty(); ++run) {
            text = differenceOf(model, outputs[run], expected[run]);
        }
        return text.empty() ? text : text + "\n" + graph::dump(lowering);
    };
    std::string text = faultOf(graph);
    for (const auto& alternative : graph.alternatives) {
        text += faultOf(*alternative);
    }
    return text;
}

std::string Lowered::kinds() const
{
    std::string text;
    for (const graph::Operation& operation : graph.operations) {
        const std::string line = graph::dump(operation);
        text += (text.empty() ? "" : " ") + line.substr(0, line.find(' '));
    }
    return text;
}

const graph::Compute& Lowered::kernel(int operation) const
{
    return std::get<graph::Compute>(graph.operations.at(operation).work);
}

int Lowered::cpuOperators() const
{
    return static_cast<int>(std::ranges::count_if(graph.operations, isOnCpu));
}

int Lowered::regions() const
{
    int count = 0;
    bool wasOnCpu = true;
    for (const graph::Operation& operation : graph.operations) {
        count += std::exchange(wasOnCpu, isOnCpu(operation)) && !isOnCpu(operation) ? 1 : 0;
    }
    return count;
}

} // namespace weir::test
