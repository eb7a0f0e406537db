#include "match/forms.h"

#include "match/ends.h"

#include <algorithm>

namespace weir::match {
namespace {

using program::ElementType;
using program::Kernel;
using program::KernelKind;

Fit usualIf(bool isUsual, Fit otherwise = Fit::Never)
{
    return isUsual ? Fit::Usual : otherwise;
}

bool writesWide(const FileNode& node)
{
    return node.kernel != nullptr && node.kernel->ofm.type == ElementType::Int32;
}

/// 32-bit values are most often partial results.
bool isWide(const FileNode& node)
{
    return writesWide(node) || (node.kernel != nullptr && node.kernel->ifm.type == ElementType::Int32);
}

bool keepsValues(const Kernel& kernel)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const program::Scale scale = arithmetic.outputScale;
    const bool isUnscaled = !arithmetic.usesGlobalScale || (scale.shift < 32 && scale.multiplier == 1U << scale.shift);
    const int levels = 1 << std::min(8 * program::bytesOf(kernel.ofm.type), 16);
    return isUnscaled && kernel.ifm.type == kernel.ofm.type && kernel.ifm.zeroPoint == kernel.ofm.zeroPoint &&
           arithmetic.activation.maximum - arithmetic.activation.minimum + 1 >= levels;
}

std::optional<KernelKind> kernelKindOf(OpCode code)
{
    switch (code) {
    case OpCode::Add: return KernelKind::Add;
    case OpCode::Sub: return KernelKind::Sub;
    case OpCode::Mul: return KernelKind::Mul;
    case OpCode::Minimum: return KernelKind::Min;
    case OpCode::Maximum: return KernelKind::Max;
    case OpCode::LeakyRelu: return KernelKind::LeakyRelu;
    case OpCode::Abs: return KernelKind::Abs;
    case OpCode::MaxPool2D: return KernelKind::MaxPool;
    case OpCode::AveragePool2D: return KernelKind::AveragePool;
    default: return std::nullopt;
    }
}

bool changesQuantisation(const Model& model, const Operator& op)
{
    return std::ranges::any_of(op.inputs, [&](TensorId input) {
        return exists(input) && !op.outputs.empty() && !model.tensors[input].quantisation.empty() &&
               model.tensors[input].quantisation != model.tensors[op.outputs.front()].quantisation;
    });
}

} // namespace

Forms::Forms(const Model& compiled, const FileGraph& file, const SourceGraph& source, const Task& task)
    : m_compiled(compiled), m_file(file), m_source(source), m_weights(source.model(), task)
{
    m_work.reserve(file.size());
    m_owners.reserve(file.size());
    for (const FileNode& node : file) {
        m_work.push_back(workOf(node));
        m_owners.push_back(m_weights.ownersOf(node.weights));
    }
}

Forms::Work Forms::workOf(const FileNode& node)
{
    if (node.kernel == nullptr) {
        return node.kind == FileNode::Kind::Copy ? Work::Move : Work::None;
    }
    const Kernel& kernel = *node.kernel;
    const KernelKind kind = kernel.arithmetic.kind;
    if (program::hasWeights(kind)) {
        return Work::Filter;
    }
    if (program::isElementwise(kind)) {
        const bool addsNothing = kind == KernelKind::Add && kernel.arithmetic.scalar == kernel.ifm2.zeroPoint;
        if (!addsNothing) {
            return Work::Elementwise;
        }
    } else if (kind == KernelKind::ReduceSum || kernel.window.y.taps > 1 || kernel.window.x.taps > 1) {
        return Work::Pool;
    }
    if (kernel.arithmetic.activation.function != program::ActivationFunction::None) {
        return Work::Table;
    }
    return keepsValues(kernel) ? Work::Move : Work::Rescale;
}

bool Forms::hasWideOperand(OperatorId id) const
{
    const Model& model = m_source.model();
    const auto isWideMap = [&](TensorId tensor) {
        return exists(tensor) && !model.tensors[tensor].isConstant() && bitsOf(model.tensors[tensor].type) >= 32 &&
               isInteger(model.tensors[tensor].type);
    };
    return std::ranges::any_of(model.operators[id].inputs, isWideMap) ||
           std::ranges::any_of(model.operators[id].outputs, isWideMap);
}

Fit Forms::fitOfCpuOperator(const Operator& own, const Operator& op) const
{
    const Model& model = m_source.model();
    if (own.code != op.code || own.customCode != op.customCode || own.outputs.size() != op.outputs.size()) {
        return Fit::Never;
    }
    bool hasSameNames = true;
    for (std::size_t i = 0; i < op.outputs.size(); ++i) {
        if (!areAlike(m_compiled.tensors[own.outputs[i]], model.tensors[op.outputs[i]])) {
            return Fit::Never;
        }
        hasSameNames = hasSameNames && m_compiled.tensors[own.outputs[i]].name == model.tensors[op.outputs[i]].name;
    }
    for (std::size_t i = 0; i < op.inputs.size(); ++i) {
        if (exists(op.inputs[i]) && exists(own.input(i))) {
            const Tensor& a = m_compiled.tensors[own.input(i)];
            const Tensor& b = model.tensors[op.inputs[i]];
            if (a.isConstant() && b.isConstant() && areAlike(a, b) && *a.data != *b.data) {
                return Fit::Never;
            }
        }
    }
    return usualIf(hasSameNames, Fit::Possible);
}

Fit Forms::fitOfMove(const FileNode& node, OperatorId id) const
{
    const bool upscales = node.kernel != nullptr && node.kernel->window.upscale != program::Upscale::None;
    switch (m_source[id].family) {
    case Family::Resize:
    case Family::Lstm: return Fit::Usual;
    case Family::Movement: return usualIf(!upscales, Fit::Possible);
    case Family::Other: return Fit::Never;
    default: return m_source[id].mayVanish ? Fit::Possible : Fit::Incidental;
    }
}

Fit Forms::fitOfFilter(NodeId node, OperatorId id) const
{
    const Family family = m_source[id].family;
    if (m_owners[node].contains(id)) {
        return Fit::Usual;
    }
    if (family == Family::Filter) {
        return m_weights.knows(id) || !m_owners[node].empty() ? Fit::Never : Fit::Possible;
    }
    if (m_file[node].weights.hasBothSigns) {
        return Fit::Never;
    }
    const Fit madeUp = m_owners[node].empty() ? Fit::Usual : Fit::Possible;
    switch (family) {
    case Family::Sum:
    case Family::Extremum:
    case Family::Resize:
    case Family::Movement: return madeUp;
    case Family::Pool: return m_source.model().operators[id].code == OpCode::AveragePool2D ? madeUp : Fit::Never;
    default: return Fit::Never;
    }
}

/// For an operator that works element by element.
Fit Forms::fitOfElementwise(NodeId node, OperatorId id) const
{
    const Operator& op = m_source.model().operators[id];
    const SourceOperator& traits = m_source[id];
    const Work work = m_work[node];
    if (work == Work::Pool) {
        return Fit::Never;
    }
    const KernelKind kind = m_file[node].kernel->arithmetic.kind;
    const bool isPartial = isWide(m_file[node]) && !hasWideOperand(id);
    if (work != Work::Elementwise) {
        return usualIf(traits.isPointwise && !isPartial, Fit::Possible);
    }
    if (kernelKindOf(op.code) == kind) {
        return usualIf(!isPartial, Fit::Possible);
    }
    if (traits.family == Family::Arithmetic) {
        const bool isUnary = traits.isPointwise && !program::isBinary(kind);
        return isUnary || isPartial ? Fit::Possible : Fit::Never;
    }
    return usualIf(traits.family == Family::Formula, Fit::Possible);
}

/// For kernels that have no weights, and do more than move data.
Fit Forms::fitOfArithmetic(NodeId node, OperatorId id) const
{
    const Operator& op = m_source.model().operators[id];
    const Kernel& kernel = *m_file[node].kernel;
    const KernelKind kind = kernel.arithmetic.kind;
    const Work work = m_work[node];
    const bool wide = isWide(m_file[node]);
    const bool maps = work == Work::Rescale || work == Work::Table;
    switch (m_source[id].family) {
    case Family::Filter: return usualIf(wide && !m_weights.knows(id), wide ? Fit::Incidental : Fit::Never);
    case Family::Lstm: return usualIf(work != Work::Pool);
    case Family::Pool:
        if (kernelKindOf(op.code) == kind) {
            const bool hasSameWindow =
                kernel.window.y.taps == op.options.filterHeight && kernel.window.x.taps == op.options.filterWidth;
            return usualIf(hasSameWindow, Fit::Possible);
        }
        return wide || maps ? Fit::Possible : Fit::Never;
    case Family::Arithmetic:
    case Family::Formula:
    case Family::Function: return fitOfElementwise(node, id);
    case Family::Sum:
        return usualIf(wide || (work == Work::Pool && kind != KernelKind::MaxPool), maps ? Fit::Possible : Fit::Never);
    case Family::Extremum: return usualIf(kind == KernelKind::MaxPool, Fit::Possible);
    case Family::Softmax: return usualIf(wide || (kind == KernelKind::MaxPool && kernel.size.depth == 1));
    case Family::Resize:
        return usualIf(kernel.window.upscale != program::Upscale::None,
                       kind == KernelKind::MaxPool ? Fit::Never : Fit::Possible);
    case Family::Movement:
        if (work == Work::Rescale && changesQuantisation(m_source.model(), op)) {
            return Fit::Usual;
        }
        // Padding is filled by a kernel that reads only constants.
        return usualIf(m_file[node].producers.empty(), maps ? Fit::Possible : Fit::Never);
    case Family::Reshape: return maps ? Fit::Incidental : Fit::Never;
    case Family::Other: break;
    }
    return Fit::Never;
}

Fit Forms::fitOf(NodeId node, OperatorId op) const
{
    const FileNode& own = m_file[node];
    if (own.subgraph != m_source[op].subgraph) {
        return Fit::Never;
    }
    switch (m_work[node]) {
    case Work::None:
        return exists(own.cpuOperator)
                   ? fitOfCpuOperator(m_compiled.operators[own.cpuOperator], m_source.model().operators[op])
                   : Fit::Never;
    case Work::Move: return fitOfMove(own, op);
    case Work::Filter: return fitOfFilter(node, op);
    default: return fitOfArithmetic(node, op);
    }
}

bool Forms::mayStayWithin(NodeId producer, NodeId consumer, OperatorId op) const
{
    if (m_work[producer] == Work::None || m_work[consumer] == Work::None) {
        return false;
    }
    if (m_work[producer] == Work::Move || m_work[consumer] == Work::Move) {
        return true;
    }
    const bool isPartial = writesWide(m_file[producer]) && !hasWideOperand(op);
    switch (m_source[op].family) {
    case Family::Softmax: return isPartial || m_work[producer] == Work::Pool;
    case Family::Filter:
    case Family::Pool:
    case Family::Arithmetic:
    case Family::Sum: return isPartial;
    case Family::Function: return isPartial || m_work[producer] != Work::Table;
    default: return true;
    }
}

bool Forms::mayEnter(NodeId producer, NodeId consumer, OperatorId op) const
{
    // A move may take several bytes for one element.
    return !writesWide(m_file[producer]) || m_work[producer] == Work::Move || m_work[consumer] == Work::None ||
           hasWideOperand(op);
}

bool Forms::hasForeignWeights(NodeId node) const
{
    return m_file[node].weights.hasBothSigns && m_owners[node].empty();
}

} // namespace weir::match
