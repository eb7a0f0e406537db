#include "match/forms.h"

#include "match/ends.h"

#include <algorithm>
#include <cmath>

namespace weir::match {
namespace {

using program::ElementType;
using program::Kernel;
using program::KernelKind;

Fit usualIf(bool isUsual, Fit otherwise = Fit::Never)
{
    return isUsual ? Fit::Usual : otherwise;
}

/// The operand that a kernel with one input takes it from.
const program::FeatureMap& inputOf(const Kernel& kernel)
{
    return kernel.hasIfm() ? kernel.ifm : kernel.ifm2;
}

/// Whether it is the last of several kernels that each add some taps to the same sums.
bool isInParts(const Kernel& kernel)
{
    return kernel.arithmetic.sumsStart == program::SumsStart::Kept;
}

bool picksExtremum(KernelKind kind)
{
    return kind == KernelKind::MaxPool || (kind >= KernelKind::MinPool && kind <= KernelKind::ArgMaxY);
}

bool writesWide(const FileNode& node)
{
    return node.kernel != nullptr && node.kernel->ofm.type == ElementType::Int32;
}

/// 32-bit values are most often partial results.
bool isWide(const FileNode& node)
{
    return writesWide(node) || (node.kernel != nullptr && inputOf(*node.kernel).type == ElementType::Int32);
}

bool keepsValues(const Kernel& kernel)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const program::Scale scale = arithmetic.outputScale;
    // An addition scales its operands too, so its own scale says nothing.
    const bool isUnscaled = !arithmetic.usesGlobalScale || arithmetic.kind == KernelKind::Add ||
                            std::abs(std::ldexp(scale.multiplier, -scale.shift) - 1) < 1e-6;
    const int levels = 1 << std::min(8 * program::bytesOf(kernel.ofm.type), 16);
    return isUnscaled && inputOf(kernel).type == kernel.ofm.type && inputOf(kernel).zeroPoint == kernel.ofm.zeroPoint &&
           (!arithmetic.activation.clamps ||
            arithmetic.activation.maximum - arithmetic.activation.minimum + 1 >= levels);
}

/// Whether it exchanges the rows and columns of planes that are one element deep.
bool transposesPlanes(const FileNode& node)
{
    const Kernel* kernel = node.kernel;
    return kernel != nullptr && kernel->size.depth == 1 && kernel->size.height > 1 && kernel->size.width > 1 &&
           kernel->ofm.strideX > kernel->ofm.strideY;
}

/// Whether the shape ends in some axes that make a kernel's rows, and then some that make its columns.
bool hasPlanes(const Shape& shape, const FileNode& node)
{
    auto axis = shape.rbegin();
    return std::ranges::all_of(std::array{node.kernel->size.width, node.kernel->size.height}, [&](int length) {
        std::int64_t product = 1;
        while (product < length && axis != shape.rend()) {
            product *= *axis++;
        }
        return product == length;
    });
}

/// A concatenation copies its parts one at a time.
bool exceedsParts(const Model& model, const Operator& op, const FileNode& node)
{
    return op.code == OpCode::Concatenation && node.kernel != nullptr &&
           !program::hasWeights(node.kernel->arithmetic.kind) && op.input(0) != op.input(1) &&
           node.size.elements() * program::bytesOf(node.kernel->ofm.type) >= model.tensors[op.outputs.front()].bytes();
}

/// An operand is repeated by adding it to zeros.
bool isBroadcast(const Kernel& kernel)
{
    return kernel.arithmetic.kind == KernelKind::Add && kernel.ifm.region == program::constantsRegion &&
           kernel.broadcast != program::Broadcast();
}

/// Weir multiplies by a large scalar through the other operand's scale, and adds that to 0 or takes it from 0.
bool multipliesByScale(const Kernel& kernel)
{
    const program::Arithmetic& arithmetic = kernel.arithmetic;
    const program::Scale scale = arithmetic.scalarIsFirst ? arithmetic.scaleB : arithmetic.scaleA;
    return (arithmetic.kind == KernelKind::Add || arithmetic.kind == KernelKind::Sub) && arithmetic.scalar == 0 &&
           program::bytesOf(inputOf(kernel).type) == 1 && scale.shift == 0 && scale.multiplier > 1 &&
           scale.multiplier < 256;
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

/// Weir looks up the difference of two classes, which a convolution takes, and may add the halves of that table.
bool isSoftmaxOfPairs(const Model& model, OperatorId id)
{
    const Operator& op = model.operators[id];
    if (op.code != OpCode::Softmax) {
        return false;
    }
    const Shape& shape = model.tensors[op.input(0)].shape;
    return !shape.empty() && shape.back() == 2;
}

bool changesQuantisation(const Model& model, const Operator& op)
{
    return std::ranges::any_of(op.inputs, [&](TensorId input) {
        return exists(input) && !op.outputs.empty() && !model.tensors[input].quantisation.empty() &&
               model.tensors[input].quantisation != model.tensors[op.outputs.front()].quantisation;
    });
}

} // namespace

Forms::Forms(const Model& compiled, const FileGraph& file, const SourceGraph& source, const WeightIndex& weights)
    : m_compiled(compiled), m_file(file), m_source(source), m_weights(weights), m_work(file.size())
{
    std::ranges::transform(file, m_work.begin(), workOf);
    findFoldedPads();
}

void Forms::findFoldedPads()
{
    const Model& model = m_source.model();
    for (const FileNode& node : m_file) {
        if (node.weights.owners.size() != 1 || !node.kernel->window.isPadded()) {
            continue;
        }
        const Operator& op = model.operators[*node.weights.owners.begin()];
        const OperatorId before = m_source.soleProducerOf(op.input(0));
        if (op.options.padding == PaddingMode::Valid && exists(before) && model.operators[before].code == OpCode::Pad &&
            model.tensors[model.operators[before].input(0)].shape.back() == model.tensors[op.input(0)].shape.back()) {
            m_foldedPads.insert(before);
        }
    }
}

Forms::Work Forms::workOf(const FileNode& node)
{
    if (node.kernel == nullptr) {
        return node.kind == FileNode::Kind::Copy ? Work::Move : Work::None;
    }
    const Kernel& kernel = *node.kernel;
    const KernelKind kind = kernel.arithmetic.kind;
    if (program::isResize(kind)) {
        return Work::Resize;
    }
    if (kind == KernelKind::MatrixProduct || (program::hasWeights(kind) && isInParts(kernel))) {
        return Work::Product;
    }
    if (program::hasWeights(kind)) {
        if (node.weights.mixesInputs || node.weights.hasBothSigns) {
            return Work::Filter;
        }
    } else if (program::isElementwise(kind)) {
        if (kind != KernelKind::Add || multipliesByScale(kernel) ||
            kernel.arithmetic.scalar != (kernel.hasIfm() ? kernel.ifm2 : kernel.ifm).zeroPoint) {
            return Work::Elementwise;
        }
    } else if (kind == KernelKind::ReduceSum || kernel.window.y.taps > 1 || kernel.window.x.taps > 1 ||
               isInParts(kernel)) {
        return Work::Pool;
    }
    if (kernel.arithmetic.activation.function != program::ActivationFunction::None) {
        return Work::Table;
    }
    return keepsValues(kernel) ? Work::Move : Work::Rescale;
}

bool Forms::followsTransposition(NodeId node) const
{
    return std::ranges::any_of(m_file[node].producers, [&](NodeId producer) {
        return m_file[producer].kernel != nullptr && m_file[producer].kernel->outputOrder != program::AxisOrder::Hwc;
    });
}

bool Forms::hasWideOperand(OperatorId id) const
{
    return m_source[id].widestElement >= 4;
}

bool Forms::isPartialResult(NodeId node, OperatorId id) const
{
    return program::bytesOf(m_file[node].kernel->ofm.type) > m_source[id].widestElement;
}

/// Weir copies the columns of a shallow input into channels, which leaves the filter one column wide.
bool Forms::unfoldsFor(const FileNode& node, OperatorId id) const
{
    const Model& model = m_source.model();
    return node.kernel != nullptr && program::hasWeights(node.kernel->arithmetic.kind) &&
           std::ranges::any_of(node.consumers, [&](NodeId consumer) {
               if (!m_file[consumer].weights.owners.contains(id)) {
                   return false;
               }
               const Shape& filter = model.tensors[model.operators[id].input(1)].shape;
               return filter.size() == 4 && filter[2] != m_file[consumer].kernel->window.x.taps;
           });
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
    const Model& model = m_source.model();
    const Operator& op = model.operators[id];
    const SourceOperator& traits = m_source[id];
    const bool reshapesCpuResult =
        traits.family == Family::Reshape &&
        std::ranges::any_of(node.producers, [&](NodeId producer) { return exists(m_file[producer].cpuOperator); });
    if (traits.needsCopies || reshapesCpuResult || unfoldsFor(node, id) ||
        (traits.family == Family::Filter && !m_weights.knows(id))) {
        return transposesPlanes(node) ? Fit::Telling : Fit::Usual;
    }
    const bool upscales = node.kernel != nullptr && node.kernel->window.upscale != program::Upscale::None;
    const Fit otherwise = traits.mayVanish ? Fit::Possible : Fit::Incidental;
    switch (traits.family) {
    case Family::Resize: return upscales ? Fit::Telling : Fit::Usual;
    case Family::Lstm: return Fit::Usual;
    case Family::Movement:
        if (node.kernel != nullptr && node.kernel->rearrangesOutput()) {
            const bool reverses = node.kernel->reversal != program::Reversal::None;
            return usualIf(reverses ? op.code == OpCode::ReverseV2 || op.code == OpCode::MirrorPad
                                    : op.code == OpCode::Transpose,
                           Fit::Possible);
        }
        if (op.code == OpCode::Transpose && transposesPlanes(node) &&
            (hasPlanes(model.tensors[op.input(0)].shape, node) ||
             hasPlanes(model.tensors[op.outputs.front()].shape, node))) {
            return Fit::Telling;
        }
        return usualIf(!upscales && !m_foldedPads.contains(id) && !exceedsParts(model, op, node), Fit::Possible);
    case Family::Extremum:
    case Family::Softmax:
        // The maximum along an axis of one element.
        return usualIf(node.kernel != nullptr && node.kernel->arithmetic.kind == KernelKind::MaxPool, otherwise);
    case Family::Other: return Fit::Never;
    default: return otherwise;
    }
}

Fit Forms::fitOfFilter(NodeId node, OperatorId id) const
{
    const Family family = m_source[id].family;
    if (family == Family::Filter) {
        return m_weights.knows(id) || !m_file[node].weights.owners.empty() ? Fit::Never : Fit::Possible;
    }
    if (m_file[node].weights.hasBothSigns) {
        return usualIf(isSoftmaxOfPairs(m_source.model(), id) && m_file[node].kernel->usesTable());
    }
    return usualIf(family == Family::Sum || family == Family::Extremum || family == Family::Resize ||
                   m_source.model().operators[id].code == OpCode::AveragePool2D);
}

/// For products whose weights say nothing: they are a feature map, or are spread over several kernels.
Fit Forms::fitOfProduct(NodeId node, OperatorId id) const
{
    const SourceOperator& traits = m_source[id];
    const OpCode code = m_source.model().operators[id].code;
    const bool isMatrixProduct = m_file[node].kernel->arithmetic.kind == KernelKind::MatrixProduct;
    if (traits.family != Family::Filter) {
        return isMatrixProduct || (traits.family != Family::Sum && code != OpCode::AveragePool2D) ? Fit::Never
                                                                                                  : Fit::Possible;
    }
    return isMatrixProduct ? usualIf(code == OpCode::BatchMatmul || !m_weights.knows(id))
                           : usualIf(traits.needsCopies && code != OpCode::BatchMatmul, Fit::Possible);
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
    const Kernel& kernel = *m_file[node].kernel;
    const KernelKind kind = multipliesByScale(kernel) ? KernelKind::Mul : kernel.arithmetic.kind;
    const bool isPartial = isWide(m_file[node]) && !hasWideOperand(id);
    if ((isBySigns(op.code) || traits.family == Family::Formula) && work != Work::Table && !traits.mayVanish) {
        return Fit::Usual;
    }
    if (work != Work::Elementwise) {
        return usualIf(traits.isPointwise && !isPartial && !traits.isInsideTable, Fit::Possible);
    }
    if (kernelKindOf(op.code) == kind) {
        return usualIf(!isPartial, Fit::Possible);
    }
    if (traits.family == Family::Arithmetic) {
        const bool isUnary = traits.isPointwise && !program::isBinary(kind);
        return usualIf(traits.needsCopies && isBroadcast(kernel), isUnary || isPartial ? Fit::Possible : Fit::Never);
    }
    if (traits.family == Family::Formula || (op.code == OpCode::Neg && kind == KernelKind::Mul)) {
        return Fit::Usual;
    }
    const bool suitsFunction = isPartial || kernel.usesTable() || kind == KernelKind::Mul || kind == KernelKind::Sub ||
                               isBySigns(op.code) || hasWideOperand(id);
    return suitsFunction ? Fit::Possible : Fit::Never;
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
    case Family::Filter:
        return usualIf(wide && (op.code == OpCode::BatchMatmul || !m_weights.knows(id)),
                       wide || maps ? Fit::Incidental : Fit::Never);
    case Family::Lstm: return usualIf(work != Work::Pool);
    case Family::Pool:
        if (kernelKindOf(op.code) == kind ||
            (op.code == OpCode::AveragePool2D && kind == KernelKind::SumPool && !maps)) {
            const bool hasSameWindow =
                kernel.window.y.taps == op.options.filterHeight && kernel.window.x.taps == op.options.filterWidth;
            return usualIf(hasSameWindow, Fit::Possible);
        }
        return wide || maps ? Fit::Possible : Fit::Never;
    case Family::Arithmetic:
    case Family::Formula:
    case Family::Function: return fitOfElementwise(node, id);
    case Family::Sum:
        return usualIf(wide || (work == Work::Pool && !picksExtremum(kind)), maps ? Fit::Possible : Fit::Never);
    case Family::Extremum:
        // Weights widen values to make room for their indices, and a subtraction turns a minimum into a maximum.
        return usualIf(picksExtremum(kind) || program::hasWeights(kind) ||
                           (kind == KernelKind::Sub && kernel.arithmetic.reversesOperands),
                       Fit::Possible);
    case Family::Softmax:
        return usualIf(wide || (kind == KernelKind::MaxPool && (kernel.size.depth == 1 || followsTransposition(node))),
                       kind == KernelKind::Add && isSoftmaxOfPairs(m_source.model(), id) ? Fit::Possible : Fit::Never);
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
    if (m_work[node] == Work::None) {
        return exists(own.cpuOperator)
                   ? fitOfCpuOperator(m_compiled.operators[own.cpuOperator], m_source.model().operators[op])
                   : Fit::Never;
    }
    if (m_file[node].weights.owners.contains(op)) {
        return Fit::Usual;
    }
    const Fit fit = m_work[node] == Work::Move      ? fitOfMove(own, op)
                    : m_work[node] == Work::Resize  ? usualIf(m_source[op].family == Family::Resize)
                    : m_work[node] == Work::Product ? fitOfProduct(node, op)
                    : m_work[node] == Work::Filter  ? fitOfFilter(node, op)
                                                    : fitOfArithmetic(node, op);
    // Compilers fold constants, and made-up weights are seldom another operator's too.
    return m_source[op].isConstant || !m_file[node].weights.owners.empty() ? std::min(fit, Fit::Possible) : fit;
}

bool Forms::mayStayWithin(NodeId producer, NodeId consumer, OperatorId op) const
{
    if (m_work[producer] == Work::None || m_work[consumer] == Work::None) {
        return false;
    }
    if (m_work[producer] == Work::Move || m_work[consumer] == Work::Move || isPartialResult(producer, op)) {
        return true;
    }
    const bool rescales = m_work[producer] == Work::Rescale || m_work[consumer] == Work::Rescale;
    switch (m_source[op].family) {
    case Family::Softmax:
        return m_file[producer].kernel->usesTable() || m_file[producer].kernel->arithmetic.kind == KernelKind::MaxPool;
    case Family::Filter:
    case Family::Sum: return rescales;
    case Family::Pool: return rescales || fitOf(producer, op) != Fit::Usual;
    case Family::Arithmetic: return isBroadcast(*m_file[producer].kernel) && m_source[op].needsCopies;
    case Family::Function: return isBySigns(m_source.model().operators[op].code) && m_work[producer] != Work::Table;
    default: return !m_source[op].isPointwise || m_work[producer] != Work::Table;
    }
}

bool Forms::mayEnter(NodeId producer, NodeId consumer, OperatorId op) const
{
    // A move may take several bytes for one element.
    return !writesWide(m_file[producer]) || m_work[producer] == Work::Move || m_work[consumer] == Work::None ||
           hasWideOperand(op);
}

bool Forms::isTooLarge(NodeId node, OperatorId op) const
{
    return m_work[node] == Work::Table && m_file[node].size.elements() > m_source[op].mostElements;
}

bool Forms::hasForeignWeights(NodeId node) const
{
    return m_file[node].weights.hasBothSigns && m_file[node].weights.owners.empty();
}

} // namespace weir::match
