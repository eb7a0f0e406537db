#include "analyse/names.h"
#include "analyse/stages.h"
#include "base/text.h"
#include "model/pte.h"

#include <fmt/core.h>

namespace weir::analyse {
namespace {

Layer layerOfOperator(const Model& model, OperatorId id, std::string name)
{
    const Operator& op = model.operators[id];
    Layer layer;
    layer.op = id;
    layer.name = std::move(name);
    layer.type = printable(op.typeName());
    layer.family = familyOf(op);
    if (!op.outputs.empty() && model.tensors.has(op.outputs.front())) {
        layer.fullName = printable(model.tensors[op.outputs.front()].name);
        layer.shape = model.tensors[op.outputs.front()].shape;
    }
    if (model.ptePart) {
        layer.fullName = layer.type;
        layer.name = layer.type = printable(pte::shortNameOf(op.customCode));
        layer.family = pte::convertsFloats(op.customCode) ? Family::Quantisation : Family::Other;
    }
    return layer;
}

/// Where a method has several delegates, the name says whose the layer is. A copy is not called by the kind of kernel
/// that makes it, since a PyTorch model is full of transposes and has few pools.
void nameAfterDelegates(Analysis& analysis, const program::Program& program, const pte::Part& part)
{
    const bool hasSeveral = !part.soleCall && part.method().ethosCalls().size() > 1;
    for (OperationUse& operation : analysis.operations) {
        if (exists(operation.layer)) {
            const Step& first = analysis.steps[operation.steps.front()];
            const int delegate = part.callOf(OperatorId{program.segments[first.segment].fileOperator}).delegate;
            const auto* kernel = actionOf<program::Kernel>(program, first);
            Layer& layer = analysis.layers[operation.layer];
            if (kernel != nullptr && program::isPool(kernel->arithmetic.kind) &&
                kernel->window.y.taps * kernel->window.x.taps == 1) {
                layer.name = layer.type = operation.type = transposesByStrides(*kernel) ? "transpose" : operation.type;
            }
            layer.fullName = fmt::format("delegate {}: {}", delegate, layer.name);
            layer.name = hasSeveral ? fmt::format("D{} {}", delegate, layer.name) : layer.name;
        }
    }
}

void addOperations(Analysis& analysis, const program::Notes& notes, const program::Program& program)
{
    for (const program::OperationNote& note : notes.operations) {
        static_cast<program::OperationNote&>(analysis.operations.emplace_back()) = note;
    }
    for (int i = 0; i < std::ssize(analysis.steps); ++i) {
        const Step& step = analysis.steps[i];
        if (!doesWork(step) || !exists(step.note.operation)) {
            continue;
        }
        OperationUse& operation = analysis.operations[step.note.operation];
        if (operation.steps.empty()) {
            const auto* kernel = actionOf<program::Kernel>(program, step);
            operation.type = kernel ? typeOf(*kernel) : "copy";
        }
        operation.output = exists(operation.output) ? operation.output : step.note.output.buffer;
        operation.steps.push_back(i);
        addOnce(operation.inputs, step.note.input.buffer);
        addOnce(operation.inputs, step.note.secondInput.buffer);
    }
}

void addSourceLayers(Analysis& analysis, const program::Program& program, const Model& model)
{
    auto names = shortOperatorNames(model);
    for (const OperatorId id : model.operators.ids()) {
        analysis.layers.add(layerOfOperator(model, id, std::move(names[id])));
    }
    for (OperationUse& operation : analysis.operations) {
        for (const OperatorId id : operation.operators) {
            Layer& layer = analysis.layers[LayerId{indexOf(id)}];
            if (id == operation.operators.front()) {
                operation.layer = LayerId{indexOf(id)};
                layer.placement = Placement::Npu;
                layer.host = none<LayerId>;
            } else if (layer.placement == Placement::Removed) {
                layer.placement = Placement::Fused;
                layer.host = operation.layer;
            }
        }
    }
    for (const int index : analysis.lanes.cpu) {
        Step& step = analysis.steps[index];
        step.layer = LayerId{indexOf(program.segments[step.segment].cpuOperator)};
        analysis.layers[step.layer].placement = Placement::Cpu;
    }
}

void addInferredLayers(Analysis& analysis, const program::Program& program, const Model& model)
{
    auto names = model.ptePart ? IdVector<OperatorId, std::string>(model.operators.size()) : shortOperatorNames(model);
    for (Step& step : analysis.steps) {
        if (step.kind == StepKind::Cpu) {
            const OperatorId id = program.segments[step.segment].cpuOperator;
            step.layer = analysis.layers.add(layerOfOperator(model, id, std::move(names[id])));
            analysis.layers.back().placement = Placement::Cpu;
        } else if (doesWork(step) && !exists(analysis.operations[step.note.operation].layer)) {
            OperationUse& operation = analysis.operations[step.note.operation];
            const auto* kernel = actionOf<program::Kernel>(program, step);
            Layer layer;
            layer.name = layer.fullName = operation.type;
            layer.type = kernel ? nameOf(kernel->arithmetic.kind) : "copy";
            layer.family = kernel ? familyOf(*kernel) : Family::Movement;
            layer.shape = {1, operation.size.height, operation.size.width, operation.size.depth};
            layer.placement = Placement::Npu;
            operation.layer = analysis.layers.add(std::move(layer));
        }
    }
    if (model.ptePart) {
        nameAfterDelegates(analysis, program, *model.ptePart);
    }
}

void linkSteps(Analysis& analysis)
{
    // A wait or a load that names no operation serves the next step of its stream that does.
    const Step* next = nullptr;
    for (auto step = analysis.steps.rbegin(); step != analysis.steps.rend(); ++step) {
        if (!exists(step->note.operation) && next && next->segment == step->segment) {
            step->note.operation = next->note.operation;
        }
        if (step->kind == StepKind::Wait && !exists(step->note.output.buffer) && step->cause != noStep) {
            const Step& cause = analysis.steps[step->cause];
            const bool guardsNext = cause.kind == StepKind::Kernel && next && next->kind == StepKind::Dma;
            step->note.output = (guardsNext ? *next : cause).note.output;
        }
        next = step->kind == StepKind::Wait ? next : &*step;
    }
    OperationId previous = none<OperationId>;
    for (int i = 0; i < std::ssize(analysis.steps); ++i) {
        Step& step = analysis.steps[i];
        if (step.kind != StepKind::Cpu) {
            previous = step.note.operation = exists(step.note.operation) ? step.note.operation : previous;
            if (exists(previous)) {
                step.layer = analysis.operations[previous].layer;
                step.cascade = analysis.operations[previous].cascade;
            }
        }
        if (exists(step.layer)) {
            analysis.layers[step.layer].steps.push_back(i);
        }
    }
}

void addStripes(Analysis& analysis)
{
    for (const OperationUse& operation : analysis.operations) {
        if (exists(operation.layer) && operation.stripes > analysis.layers[operation.layer].stripes) {
            analysis.layers[operation.layer].stripes = operation.stripes;
            analysis.layers[operation.layer].stripeRows = operation.stripeRows;
        }
    }
}

void addCascade(Analysis& analysis, const program::CascadeNote& note)
{
    const CascadeId id{analysis.cascades.count()};
    Cascade& cascade = analysis.cascades.emplace_back();
    static_cast<program::CascadeNote&>(cascade) = note;
    cascade.name = fmt::format("C{}", indexOf(id) + 1);
    for (const OperationId member : note.operations) {
        const OperationUse& operation = analysis.operations[member];
        addOnce(cascade.layers, operation.layer);
        for (const OperatorId op : operation.operators) {
            addOnce(cascade.layers, LayerId{indexOf(op)});
        }
        for (const BufferId input : operation.inputs) {
            addOnce(cascade.buffers, input);
        }
        addOnce(cascade.buffers, operation.output);
        if (!operation.steps.empty()) {
            cascade.steps = cascade.steps.hull({operation.steps.front(), operation.steps.back() + 1});
        }
    }
    for (const LayerId layer : cascade.layers) {
        CascadeId& first = analysis.layers[layer].cascade;
        first = exists(first) ? first : id;
    }
    if (!cascade.steps.empty()) {
        cascade.time = {analysis.steps[cascade.steps.begin].span.begin, analysis.steps[cascade.steps.end - 1].span.end};
    }
}

/// The stripes and depth slices of one head are runs of one chain.
void addChainRun(Analysis& analysis, const program::Program& program, int head)
{
    const Step& first = analysis.steps[head];
    ChainId id = analysis.operations[first.note.operation].chain;
    if (!exists(id)) {
        id = analysis.chains.add({.name = fmt::format("Ch{}", analysis.chains.count() + 1)});
    }
    Chain& chain = analysis.chains[id];
    chain.heads.push_back(head);
    for (int index = head; index < first.chainSteps.end; ++index) {
        Step& step = analysis.steps[index];
        step.chain = id;
        chain.cycles += step.span.size();
        const auto* kernel = actionOf<program::Kernel>(program, step);
        if (kernel == nullptr || !exists(step.layer)) {
            continue;
        }
        chain.chainedBytes +=
            kernel->ofm.isChained() ? kernel->size.elements() * program::bytesOf(kernel->ofm.type) : 0;
        addOnce(chain.operations, step.note.operation);
        addOnce(chain.layers, step.layer);
        analysis.operations[step.note.operation].chain = id;
        ChainId& ofLayer = analysis.layers[step.layer].chain;
        ofLayer = exists(ofLayer) ? ofLayer : id;
    }
}

} // namespace

void addLayers(Analysis& analysis, const program::Notes& notes, const program::Program& program, const Model& model)
{
    addOperations(analysis, notes, program);
    if (analysis.isInferred) {
        addInferredLayers(analysis, program, model);
    } else {
        addSourceLayers(analysis, program, model);
    }
    linkSteps(analysis);
    addStripes(analysis);
    for (const program::CascadeNote& note : notes.cascades) {
        addCascade(analysis, note);
    }
    for (const int index : analysis.lanes.kernels) {
        const Step& step = analysis.steps[index];
        if (!step.chainSteps.empty() && step.chainSteps.begin == index && exists(step.note.operation)) {
            addChainRun(analysis, program, index);
        }
    }
}

std::string_view nameOf(Placement placement)
{
    static constexpr std::array names = {"NPU", "CPU", "fused", "removed"};
    return names.at(static_cast<std::size_t>(placement));
}

std::string_view nameOf(Bound bound)
{
    static constexpr std::array names = {"", "compute", "SRAM", "flash", "DRAM"};
    return names.at(static_cast<std::size_t>(bound));
}

} // namespace weir::analyse
