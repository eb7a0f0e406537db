#include "reference/interpreter.h"

#include "model/calls.h"
#include "model/limits.h"
#include "model/shapes.h"
#include "model/validate.h"
#include "model/work.h"
#include "reference/tflite/kernels.h"
#include "reference/tosa/layers.h"

#include <algorithm>

namespace weir::reference {
namespace {

constexpr double workPerCall = 1e4;
constexpr double workPerCalleeTensor = 100;

template <typename T>
T valueOrRefuse(Result<T> result)
{
    if (!result) {
        refuse("{}", result.error().message);
    }
    return std::move(*result);
}

std::vector<BlobView> viewsOf(const std::vector<Blob>& blobs)
{
    return {blobs.begin(), blobs.end()};
}

bool isTrue(BlobView condition)
{
    require(condition.size() == 1, "its condition is not one bool");
    return condition.front() != 0;
}

Result<> checkGraphInputs(const Model& model, const Subgraph& graph, const std::vector<BlobView>& inputs)
{
    if (inputs.size() != graph.inputs.size()) {
        return fail("the graph has {} inputs, but was given {}", graph.inputs.size(), inputs.size());
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const Tensor& tensor = model.tensors[graph.inputs[i]];
        if (std::ssize(inputs[i]) != tensor.bytes()) {
            return fail("input {}, {} of {}, needs {} bytes, but was given {}", i, formatShape(tensor.shape),
                        nameOf(tensor.type), formatCount(tensor.bytes()), formatCount(std::ssize(inputs[i])));
        }
    }
    return {};
}

/// How often each tensor is read, so that its value can go after the last time.
std::map<TensorId, int> countReads(const Model& model, const Subgraph& graph)
{
    std::map<TensorId, int> reads;
    for (const OperatorId op : graph.operators) {
        for (const TensorId id : model.operators[op].inputs) {
            ++reads[id];
        }
    }
    for (const TensorId id : graph.outputs) {
        ++reads[id];
    }
    return reads;
}

} // namespace

void CallBudget::spendOnCall(const Subgraph& callee, double extraWork)
{
    m_work += workOf(m_model, callee) + extraWork + workPerCall;
    for (const TensorId id : callee.tensors) {
        const Tensor& tensor = m_model.tensors[id];
        m_work += workPerCalleeTensor + static_cast<double>(tensor.isConstant() ? 0 : tensor.bytes());
    }
    require(m_work <= limits::inferenceWork, "the subgraphs that it calls would take many minutes");
}

void CallBudget::spendOnTurn()
{
    require(++m_turns <= limits::iterations, "it was still running after {} iterations",
            formatCount(limits::iterations));
}

Result<std::vector<Blob>> Interpreter::invoke(const std::vector<Blob>& inputs, const Task& task,
                                              const Observer& observer)
{
    m_budget.renew();
    return runGraph(m_model.subgraph(0), viewsOf(inputs), task, observer);
}

Result<Effects> Interpreter::step(const Operator& op, const std::vector<BlobView>& inputs, const Task& task)
{
    m_budget.renew();
    return attempt([&] { return run(op, inputs, task); });
}

void Interpreter::copyHandle(TensorId from, TensorId to)
{
    if (const auto handle = m_handles.find(from); handle != m_handles.end()) {
        m_handles[to] = handle->second;
    }
}

Result<std::vector<Blob>> Interpreter::runGraph(const Subgraph& graph, const std::vector<BlobView>& inputs,
                                                const Task& task, const Observer& observer)
{
    if (const auto valid = checkGraphInputs(m_model, graph, inputs); !valid) {
        return fail(valid.error());
    }
    std::map<TensorId, Blob> values;
    const auto slotOf = [&](TensorId id) -> Blob& {
        if (!m_model.tensors[id].isVariable) {
            return values[id];
        }
        const auto [entry, isNew] = m_variables.try_emplace(id);
        return isNew ? entry->second = resetValueOf(m_model.tensors[id]) : entry->second;
    };
    const auto valueOf = [&](TensorId id) -> const Blob& {
        return m_model.tensors[id].isConstant() ? *m_model.tensors[id].data : slotOf(id);
    };
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        slotOf(graph.inputs[i]).assign(inputs[i].begin(), inputs[i].end());
    }
    std::map<TensorId, int> reads = countReads(m_model, graph);
    for (const OperatorId id : graph.operators) {
        task.checkpoint();
        const Operator& op = m_model.operators[id];
        if (op.isDropped) {
            continue;
        }
        std::vector<BlobView> operands;
        operands.reserve(op.inputs.size());
        for (const TensorId input : op.inputs) {
            operands.push_back(exists(input) ? BlobView(valueOf(input)) : BlobView());
        }
        auto effects = attempt([&] { return run(op, operands, task); });
        if (!effects) {
            return fail("{}: {}", describe(m_model, id), effects.error().message);
        }
        for (const TensorId input : op.inputs) {
            if (--reads[input] == 0) {
                values.erase(input);
            }
        }
        for (auto& [variable, value] : effects->variables) {
            slotOf(variable) = std::move(value);
        }
        for (std::size_t i = 0; i < op.outputs.size(); ++i) {
            if (observer) {
                observer(id, op.outputs[i], effects->outputs[i]);
            }
            slotOf(op.outputs[i]) = std::move(effects->outputs[i]);
        }
    }
    std::vector<Blob> outputs(graph.outputs.size());
    std::transform(graph.outputs.begin(), graph.outputs.end(), outputs.begin(), valueOf);
    return outputs;
}

Effects Interpreter::run(const Operator& op, const std::vector<BlobView>& inputs, const Task& task)
{
    Effects effects;
    switch (op.code) {
    case OpCode::UnidirectionalSequenceLstm: {
        const Operands operands(m_model, op, inputs);
        checkValues(operands);
        std::vector<Blob> results = runLstm(operands);
        effects.outputs.push_back(std::move(results[0]));
        effects.variables[op.inputs[lstm::hiddenState]] = std::move(results[1]);
        effects.variables[op.inputs[lstm::cellState]] = std::move(results[2]);
        break;
    }
    case OpCode::Tosa: effects.outputs.push_back(valueOrRefuse(tosa::runLayer(m_model, op, inputs))); break;
    case OpCode::CallOnce:
    case OpCode::If:
    case OpCode::While: effects.outputs = runControlFlow(op, inputs, task); break;
    case OpCode::VarHandle:
    case OpCode::ReadVariable:
    case OpCode::AssignVariable: effects.outputs = runResource(op, inputs); break;
    default: effects.outputs = valueOrRefuse(runOperator(m_model, op, inputs));
    }
    require(effects.outputs.size() == op.outputs.size(), "it has {} outputs, where it makes {}", op.outputs.size(),
            effects.outputs.size());
    for (std::size_t i = 0; i < op.outputs.size(); ++i) {
        const Tensor& output = m_model.tensors[op.outputs[i]];
        require(std::ssize(effects.outputs[i]) == output.bytes(), "it made {} bytes for an output of {}",
                effects.outputs[i].size(), formatShape(output.shape));
    }
    return effects;
}

std::vector<Blob> Interpreter::runControlFlow(const Operator& op, const std::vector<BlobView>& inputs, const Task& task)
{
    const std::vector<TensorId> passed = argumentsOf(op);
    const auto call = [&](int index, const std::vector<BlobView>& arguments) {
        const Subgraph callee = m_model.subgraph(index);
        m_budget.spendOnCall(callee);
        for (std::size_t i = 0; i < std::min(passed.size(), callee.inputs.size()); ++i) {
            copyHandle(passed[i], callee.inputs[i]);
        }
        return valueOrRefuse(runGraph(callee, arguments, task, {}));
    };
    const Options& options = op.options;
    if (op.code == OpCode::CallOnce) {
        return m_initialised.insert(options.subgraph).second ? call(options.subgraph, {}) : std::vector<Blob>();
    }
    if (op.code == OpCode::If) {
        require(!inputs.empty(), "it has no condition");
        return call(isTrue(inputs.front()) ? options.subgraph : options.secondSubgraph,
                    {inputs.begin() + 1, inputs.end()});
    }
    std::vector<Blob> values;
    values.reserve(inputs.size());
    for (const BlobView input : inputs) {
        values.emplace_back(input.begin(), input.end());
    }
    for (;; m_budget.spendOnTurn()) {
        task.checkpoint();
        const std::vector<Blob> condition = call(options.subgraph, viewsOf(values));
        if (!isTrue(condition.size() == 1 ? BlobView(condition.front()) : BlobView())) {
            return values;
        }
        values = call(options.secondSubgraph, viewsOf(values));
    }
}

std::vector<Blob> Interpreter::runResource(const Operator& op, const std::vector<BlobView>& inputs)
{
    require(op.code == OpCode::AssignVariable ? inputs.size() == 2 : op.outputs.size() == 1,
            "it has the wrong number of operands");
    if (op.code == OpCode::VarHandle) {
        m_handles[op.outputs.front()] = op.options.variableName;
        return {Blob(m_model.tensors[op.outputs.front()].bytes())};
    }
    const auto handle = m_handles.find(op.input(0));
    require(handle != m_handles.end(), "its first input does not come from VAR_HANDLE");
    if (op.code == OpCode::AssignVariable) {
        m_resources[handle->second].assign(inputs[1].begin(), inputs[1].end());
        return {};
    }
    const auto value = m_resources.find(handle->second);
    // TFLite Micro resets a variable when it loads the model, so one can be read before it is assigned.
    return {value != m_resources.end() ? value->second : resetValueOf(m_model.tensors[op.outputs.front()])};
}

Result<std::vector<Blob>> runModel(const Model& model, const std::vector<Blob>& inputs, const Task& task)
{
    return Interpreter(model).invoke(inputs, task);
}

} // namespace weir::reference
