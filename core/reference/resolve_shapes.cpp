#include "reference/resolve_shapes.h"

#include "base/text.h"
#include "model/calls.h"
#include "model/limits.h"
#include "model/open_shapes.h"
#include "model/validate.h"
#include "model/work.h"
#include "reference/interpreter.h"

#include <algorithm>

namespace weir::reference {
namespace {

/// Far more than any arithmetic on a list of sizes takes, as workOf() counts it.
constexpr double mostWorkOnSizes = 1e6;

class ShapeResolver {
public:
    explicit ShapeResolver(Model& model) : m_model(model), m_isResolved(model.subgraphCount()) {}

    void run()
    {
        for (const int entryPoint : entryPointsOf(m_model)) {
            for (const TensorId input : m_model.subgraph(entryPoint).inputs) {
                checkInput(input);
            }
            resolveSubgraph(entryPoint);
        }
        for (const TensorId id : m_evaluated) {
            m_model.tensors[id].data = nullptr;
        }
    }

private:
    void checkInput(TensorId id)
    {
        Tensor& input = m_model.tensors[id];
        const Shape signature = input.shapeSignature.value_or(Shape());
        for (std::size_t axis = 1; axis < signature.size() && input.hasKnownShape(); ++axis) {
            if (signature[axis] == openSize && input.shape[axis] == 1) {
                input.whyShapeIsUnknown =
                    fmt::format("The input {} leaves the size of its axis {} open.", inQuotes(input.name), axis);
            }
        }
    }

    void setShape(TensorId id, const Shape& shape)
    {
        Tensor& tensor = m_model.tensors[id];
        if (!tensor.shapeSignature || tensor.shape == shape) {
            return;
        }
        Shape stated = std::exchange(tensor.shape, shape);
        if (const Result<> valid = checkTensor(tensor); valid) {
            tensor.statedShape = std::move(stated);
        } else {
            tensor.shape = std::move(stated);
            markUnknown(id, fmt::format("The inputs make {} {}, and {}.", describe(m_model, id), formatShape(shape),
                                        valid.error().message));
        }
    }

    void markUnknown(TensorId id, const std::string& reason)
    {
        if (Tensor& tensor = m_model.tensors[id]; tensor.shapeSignature && tensor.hasKnownShape()) {
            tensor.whyShapeIsUnknown = reason;
        }
    }

    void resolveSubgraph(int index)
    {
        m_isResolved[index] = true;
        for (const OperatorId id : m_model.subgraph(index).operators) {
            const Operator& op = m_model.operators[id];
            if (!calleesOf(op).empty()) {
                resolveCall(id);
            } else if (!isNpuOperator(op)) {
                resolveOutputs(id);
                evaluate(op);
            }
        }
    }

    void resolveOutputs(OperatorId id)
    {
        const Operator& op = m_model.operators[id];
        const auto isOpen = [&](TensorId output) { return m_model.tensors[output].shapeSignature.has_value(); };
        if (std::ranges::none_of(op.outputs, isOpen)) {
            return;
        }
        const auto isUnknown = [&](TensorId input) { return exists(input) && !m_model.tensors[input].hasKnownShape(); };
        if (const auto unknown = std::ranges::find_if(op.inputs, isUnknown); unknown != op.inputs.end()) {
            for (const TensorId output : op.outputs) {
                markUnknown(output, m_model.tensors[*unknown].whyShapeIsUnknown);
            }
            return;
        }
        const Result<std::vector<Shape>> shapes = deriveOpenShapes({m_model, op});
        for (std::size_t position = 0; position < op.outputs.size(); ++position) {
            if (shapes) {
                setShape(op.outputs[position], (*shapes)[position]);
            } else {
                markUnknown(op.outputs[position], fmt::format("The shape of what {} makes cannot be worked out: {}.",
                                                              describe(m_model, id), shapes.error().message));
            }
        }
    }

    /// Makes small results constant for the time being, which is how the shape rules come to know them.
    void evaluate(const Operator& op)
    {
        const auto isSmall = [&](TensorId id) {
            return m_model.tensors[id].elements() <= limits::parameters && !m_model.tensors[id].isVariable;
        };
        if (std::ranges::all_of(op.outputs, isSmall) && workOf(m_model, op) <= mostWorkOnSizes) {
            std::vector<Blob> values = constantResultsOf(m_model, op).value_or(std::vector<Blob>());
            for (std::size_t position = 0; position < values.size(); ++position) {
                m_model.tensors[op.outputs[position]].data = share(std::move(values[position]));
                m_evaluated.push_back(op.outputs[position]);
            }
        }
    }

    /// The first copy into a tensor decides its shape, and any later one must agree.
    void copyShapes(OperatorId call, const std::vector<TensorId>& from, const std::vector<TensorId>& to, bool isFirst)
    {
        for (std::size_t position = 0; position < std::min(from.size(), to.size()); ++position) {
            if (!exists(from[position])) {
                continue;
            }
            const Tensor& source = m_model.tensors[from[position]];
            const Tensor& destination = m_model.tensors[to[position]];
            if (!source.hasKnownShape()) {
                markUnknown(to[position], source.whyShapeIsUnknown);
            } else if (isFirst) {
                setShape(to[position], source.shape);
            } else if (source.shape != destination.shape) {
                markUnknown(to[position], fmt::format("{} is {} at one time and {} at another, under {}.",
                                                      inQuotes(destination.name), formatShape(destination.shape),
                                                      formatShape(source.shape), describe(m_model, call)));
            }
        }
    }

    void resolveCall(OperatorId id)
    {
        const Operator& op = m_model.operators[id];
        const std::vector<TensorId> arguments = argumentsOf(op);
        for (const int callee : calleesOf(op)) {
            copyShapes(id, arguments, m_model.subgraph(callee).inputs, !m_isResolved[callee]);
            if (!m_isResolved[callee]) {
                resolveSubgraph(callee);
            }
        }
        if (op.code != OpCode::CallOnce) {
            // A loop that never turns returns its arguments.
            const bool loops = op.code == OpCode::While;
            copyShapes(id, loops ? arguments : m_model.subgraph(op.options.subgraph).outputs, op.outputs, true);
            copyShapes(id, m_model.subgraph(op.options.secondSubgraph).outputs, op.outputs, false);
        }
    }

    Model& m_model;
    std::vector<bool> m_isResolved;
    std::vector<TensorId> m_evaluated;
};

} // namespace

void resolveShapes(Model& model)
{
    if (std::ranges::any_of(model.tensors, [](const Tensor& tensor) { return tensor.shapeSignature.has_value(); })) {
        ShapeResolver(model).run();
    }
}

} // namespace weir::reference
