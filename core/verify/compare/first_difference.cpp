#include "verify/compare/first_difference.h"

#include "base/text.h"
#include "model/calls.h"
#include "model/validate.h"
#include "verify/compare/tensor_set.h"

#include <set>

// A tensor that was seen with its right values vouches for all that it was computed from. Of the layers that lead to
// a wrong output, the first whose result nothing vouches for is where the difference begins. Its command is the kernel
// of that layer whose output was found in no tensor.

namespace weir::verify {
namespace {

using ObservedKernel = ObservedTensors::ObservedKernel;

/// A call comes after its callees, so that it is named only if nothing in them is.
std::vector<OperatorId> orderOfCompletion(const Model& model)
{
    std::vector<OperatorId> order;
    for (const CallEvent& event : callOrderOf(model)) {
        if (event.kind == CallEvent::Kind::Enter) {
            std::erase(order, event.op);
        } else if (exists(event.op)) {
            order.push_back(event.op);
        }
    }
    return order;
}

class DifferenceLocator {
public:
    DifferenceLocator(const Model& source, const Model& compiled, const ObservedTensors& observed,
                      const program::Program* program)
        : m_source(source), m_compiled(compiled), m_observed(observed),
          m_program(program != nullptr && program->notes ? program : nullptr)
    {
        if (m_program != nullptr) {
            for (const program::OperationNote& operation : m_program->notes->operations) {
                if (!operation.operators.empty()) {
                    m_owners.insert(operation.operators.front());
                }
            }
        }
    }

    [[nodiscard]] OperatorId firstWrongLayer(const std::vector<TensorId>& wrong) const
    {
        TensorSet matters(m_source);
        matters.add(wrong);
        matters.addAncestors();
        TensorSet varies(m_source);
        varies.add(m_source.allInputs());
        varies.addDescendants();
        TensorSet right(m_source);
        for (const TensorId id : m_source.tensors.ids()) {
            right.add(m_observed.isReproduced(id) ? id : none<TensorId>);
        }
        // What follows a stand-in is right whatever went into it.
        std::vector<TensorId> neverRight = wrong;
        std::erase_if(neverRight, [&](TensorId id) { return right.has(id); });
        right.addAncestors(neverRight);
        std::for_each(wrong.begin(), wrong.end(), [&](TensorId id) { right.remove(id); });

        OperatorId firstPassive = none<OperatorId>;
        for (const OperatorId id : orderOfCompletion(m_source)) {
            const std::vector<TensorId>& outputs = m_source.operators[id].outputs;
            if (std::any_of(outputs.begin(), outputs.end(), [&](TensorId output) {
                    return matters.has(output) && varies.has(output) && !right.has(output);
                })) {
                if (!mayHaveNoResult(id)) {
                    return id;
                }
                firstPassive = exists(firstPassive) ? firstPassive : id;
            }
        }
        return firstPassive;
    }

    /// Of the layer's kernels, the first whose output is no part of any tensor although it has the layer's shape.
    [[nodiscard]] const ObservedKernel* kernelOf(OperatorId id) const
    {
        const Operator& op = m_source.operators[id];
        const auto touches = [](const std::vector<TensorId>& some, const std::vector<TensorId>& others) {
            return std::find_first_of(some.begin(), some.end(), others.begin(), others.end()) != some.end();
        };
        bool hasBegun = touches(op.inputs, m_source.allInputs());
        const ObservedKernel* best = nullptr;
        int bestScore = 0;
        for (const ObservedKernel& kernel : m_observed.kernels()) {
            const bool readsInput = touches(kernel.read, op.inputs);
            const bool writesOutput = touches(kernel.written, op.outputs);
            hasBegun = hasBegun || readsInput || touches(kernel.written, op.inputs);
            const bool fits = hasShapeOf(kernel, m_source.tensors[op.outputs.front()]);
            const bool belongs =
                m_program != nullptr ? serves(kernel, id) : readsInput || writesOutput || (hasBegun && fits);
            const int score = !belongs ? 0 : !kernel.written.empty() ? 1 : fits ? 3 : 2;
            if (score > bestScore) {
                best = &kernel;
                bestScore = score;
            }
        }
        return best;
    }

    /// The CPU operator of the compiled file that the layer became, or -1.
    [[nodiscard]] int cpuSegmentOf(OperatorId id) const
    {
        const Operator& op = m_source.operators[id];
        for (const OperatorId other : m_compiled.operators.ids()) {
            const Operator& counterpart = m_compiled.operators[other];
            if (counterpart.typeName() == op.typeName() && !counterpart.outputs.empty() &&
                m_compiled.tensors[counterpart.outputs.front()].name == m_source.tensors[op.outputs.front()].name) {
                return indexOf(other);
            }
        }
        return -1;
    }

private:
    /// Whether the layer may have been folded into its readers, so that its result is not missed.
    [[nodiscard]] bool mayHaveNoResult(OperatorId id) const
    {
        if (m_program != nullptr) {
            return !m_owners.contains(id) && cpuSegmentOf(id) < 0;
        }
        const OpCode code = m_source.operators[id].code;
        return code == OpCode::Pad || code == OpCode::Padv2 || code == OpCode::SpaceToBatchNd;
    }

    static bool hasShapeOf(const ObservedKernel& kernel, const Tensor& tensor)
    {
        const int width = tensor.shape.size() >= 2 ? tensor.shape[tensor.shape.size() - 2] : 1;
        const int depth = tensor.shape.empty() ? 1 : tensor.shape.back();
        const bool isSlice = kernel.size.depth % program::brickDepth == 0 && kernel.size.depth < depth;
        return 8 * kernel.elementBytes == bitsOf(tensor.type) &&
               (kernel.size.elements() == tensor.elements() ||
                (kernel.size.width == width && (kernel.size.depth == depth || isSlice)));
    }

    [[nodiscard]] bool serves(const ObservedKernel& kernel, OperatorId id) const
    {
        const int index = m_program->segmentOf(kernel.segment);
        if (index < 0) {
            return false;
        }
        const std::vector<program::Command>& commands = m_program->segments[index].commands;
        const auto command = std::ranges::lower_bound(commands, kernel.word, {}, wordOf);
        if (command == commands.end() || !m_program->notes->operations.has(command->note.operation)) {
            return false;
        }
        const auto& operators = m_program->notes->operations[command->note.operation].operators;
        return std::find(operators.begin(), operators.end(), id) != operators.end();
    }

    const Model& m_source;
    const Model& m_compiled;
    const ObservedTensors& m_observed;
    const program::Program* m_program;
    std::set<OperatorId> m_owners;
};

} // namespace

bool isInt32Arithmetic(const Model& graph, const Operator& op)
{
    using enum OpCode;
    return (op.code == Add || op.code == Sub || op.code == Mul || op.code == Neg) &&
           graph.tensors[op.outputs.front()].type == DataType::Int32;
}

FirstDifference findFirstDifference(const Model& source, const Model& compiled, const std::vector<TensorId>& wrong,
                                    const ObservedTensors& observed, const program::Program* program,
                                    bool saturatesInt32)
{
    const DifferenceLocator locator(source, compiled, observed, program);
    FirstDifference difference{.layer = locator.firstWrongLayer(wrong)};
    if (!exists(difference.layer)) {
        difference.detail = fmt::format("No layer computes {} from the inputs, so its bytes were overwritten or never "
                                        "put in place.",
                                        describe(source, wrong.front()));
        return difference;
    }
    const TensorId result = source.operators[difference.layer].outputs.front();
    difference.detail = fmt::format("The first layer that differs is {}, which makes {}",
                                    describe(source, difference.layer), inQuotes(source.tensors[result].name));
    difference.segment = locator.cpuSegmentOf(difference.layer);
    if (difference.segment >= 0) {
        difference.detail +=
            fmt::format("; it runs on the CPU, as operator #{} of the compiled file", difference.segment);
    } else if (const ObservedKernel* kernel = locator.kernelOf(difference.layer)) {
        difference.segment = kernel->segment;
        difference.word = kernel->word;
        difference.detail += fmt::format(
            "; see the command at word {} of {}", kernel->word,
            compiled.ptePart ? "its stream" : fmt::format("operator #{} of the compiled file", kernel->segment));
    }
    difference.detail += observed.isReproduced(result) ? ". Its values are right, but do not end up in place." : ".";
    if (saturatesInt32 && difference.word >= 0 && isInt32Arithmetic(source, source.operators[difference.layer])) {
        difference.detail += " If it overflows 32 bits on these inputs, the NPU saturates where the reference wraps.";
    }
    return difference;
}

} // namespace weir::verify
