#include "fuzz/targets/outcomes.h"

#include "analyse/queries.h"
#include "base/invariant.h"
#include "compiler/compiler.h"
#include "formats/formats.h"
#include "model/pte.h"
#include "npu/npu.h"
#include "npu/payload.h"
#include "reference/interpreter.h"
#include "report/budgets.h"
#include "report/comparison.h"
#include "report/files.h"
#include "report/text.h"
#include "report/vela_formats.h"
#include "verify/compare/first_difference.h"
#include "verify/verification.h"

#include <algorithm>
#include <cmath>

namespace weir::fuzz {
namespace {

/// The reports and views treat each step alike, so a long program only costs time.
constexpr int mostStepsShown = 40;

void askAboutSteps(const analyse::Analysis& analysis, const program::Program& program)
{
    const int steps = std::min(static_cast<int>(analysis.steps.size()), mostStepsShown);
    for (int step = 0; step < steps; ++step) {
        const analyse::Step& each = analysis.steps[step];
        std::ignore = analyse::stepAt(analysis, each.span.begin);
        std::ignore = analyse::describeStep(analysis, program, step);
        std::ignore = analyse::liveAt(analysis, analysis.sram(), step);
        if (exists(each.note.output.buffer)) {
            std::ignore = analyse::slotsAt(analysis, each.note.output.buffer, step);
        }
        if (exists(each.cascade) && exists(each.note.output.buffer)) {
            std::ignore = analyse::rowsNeeded(analysis, each.cascade, each.note.output);
        }
        if (exists(each.note.operation)) {
            std::ignore = analyse::stripesOf(analysis, each.note.operation);
        }
        if (exists(each.layer)) {
            std::ignore = analyse::explainTime(analysis, each.layer);
        }
    }
    std::ignore = analyse::totalsOf(analysis, {0, steps});
}

/// Roughly, in products.
double workOfStream(BlobView payloadBytes)
{
    const auto payload = npu::readPayload(payloadBytes);
    if (!payload) {
        return 0;
    }
    double work = 0;
    const auto device = npu::makeNpu({.accelerator = payload->accelerator});
    for (const program::Command& command : device->decode(payload->words).commands) {
        if (const auto* branch = std::get_if<program::Branch>(&command.action);
            branch != nullptr && branch->targetWord <= command.ownWord()) {
            return HUGE_VAL;
        }
        if (const auto* kernel = std::get_if<program::Kernel>(&command.action)) {
            const double taps = static_cast<double>(kernel->window.y.taps) * kernel->window.x.taps;
            const int depth = kernel->arithmetic.kind == program::KernelKind::Convolution ||
                                      kernel->arithmetic.kind == program::KernelKind::MatrixProduct
                                  ? kernel->ifmDepth
                                  : 0;
            work += static_cast<double>(kernel->size.elements()) * (taps * (depth + 8) + 50) +
                    50 * static_cast<double>(kernel->ifmSize().elements());
        }
    }
    return work;
}

/// Of an ExecuTorch program, only a delegate alone is ever run.
double workOfGraph(const Model& graph)
{
    double work = 0;
    for (const Tensor& tensor : graph.tensors) {
        work += 20 * static_cast<double>(tensor.elements());
    }
    if (graph.ptePart) {
        return work + workOfStream(*graph.ptePart->firstEthosDelegate()->payload);
    }
    for (const Operator& op : graph.operators) {
        if (isNpuOperator(op) && exists(op.input(0)) && graph.tensors[op.input(0)].isConstant()) {
            work += workOfStream(*graph.tensors[op.input(0)].data);
        } else if (!op.outputs.empty()) {
            const double window = std::abs(1.0 * op.options.filterHeight * op.options.filterWidth);
            const Tensor* weights = exists(op.input(1)) ? &graph.tensors[op.input(1)] : nullptr;
            const double patch = weights && !weights->shape.empty() && weights->shape.front() > 1
                                     ? static_cast<double>(weights->elements()) / weights->shape.front()
                                     : 1;
            work += static_cast<double>(graph.tensors[op.outputs.front()].elements()) *
                    (window + patch + std::abs(1.0 * op.options.radius));
        }
    }
    return work;
}

/// Whether the operands of some int32 arithmetic are large enough to overflow. No result is then the right one.
bool overflows(const Model& model, const verify::InputSet& inputs)
{
    IdVector<TensorId, double> largest(model.tensors.size());
    const auto note = [&](TensorId id, BlobView bytes) {
        for (const double value : numbersOf(model.tensors[id], bytes)) {
            largest[id] = std::max(largest[id], std::abs(value));
        }
    };
    for (const TensorId id : model.tensors.ids()) {
        note(id, model.tensors[id].isConstant() ? BlobView(*model.tensors[id].data) : BlobView());
    }
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        note(model.inputs[index], inputs[index]);
    }
    // Past an operator that cannot be run, the operands are made up and may be anything.
    const auto outputs = reference::Interpreter(model).invoke(
        inputs, {}, [&](OperatorId, TensorId id, BlobView bytes) { note(id, bytes); });
    return std::ranges::any_of(model.operators, [&](const Operator& op) {
        if (!verify::isInt32Arithmetic(model, op)) {
            return false;
        }
        const double left = largest[op.input(0)];
        const double right = exists(op.input(1)) ? largest[op.input(1)] : 0;
        return !outputs || (op.code == OpCode::Mul ? left * right : left + right) > INT32_MAX;
    });
}

void requireRightOutputs(const Compilation& compilation)
{
    const Result<Model> exported = formats::readModel(compilation.file);
    if (!exported) {
        breakInvariant("the export cannot be read: " + exported.error().message);
    }
    if (!isQuickToRun(*compilation.model) || !isQuickToRun(*exported)) {
        return;
    }
    const auto verification =
        verify::verifyModel(*exported, {.source = compilation.model, .program = &compilation.program, .randomRuns = 1});
    if (verification && !verification->passed()) {
        if (verification->findings.violations.empty() &&
            overflows(*compilation.model,
                      verify::randomInputs(*compilation.model, verify::VerificationRequest().seed).value())) {
            return;
        }
        const auto& first = verification->firstDifference;
        breakInvariant(fmt::format("{} {}", first ? first->detail : "", verification->summary));
    }
}

} // namespace

void showEverything(const Compilation& compilation)
{
    const analyse::Analysis& analysis = compilation.analysis;
    ensure(std::isfinite(analysis.cycles) && analysis.cycles >= 0, "the estimate is no time");
    std::ignore = report::inspectText(compilation);
    std::ignore = report::buffersText(compilation);
    std::ignore = report::velaSummaryCsv(compilation, "m");
    std::ignore = report::velaLayersCsv(compilation);
    std::ignore = report::comparisonText({"a", compilation}, {"b", compilation});
    if (!compilation.fits) {
        std::ignore = report::doesNotFitText(compilation);
    }
    if (analysis.steps.size() <= mostStepsShown && compilation.file->size() < 4096) {
        std::ignore = report::commandsText(compilation);
        for (const report::Export kind : report::allExports) {
            std::ignore = report::contentsOf(kind, compilation, {.modelName = "m.tflite", .stem = "m"});
        }
    }
    askAboutSteps(analysis, compilation.program);
}

bool isQuickToRun(const Model& model)
{
    constexpr double aMoment = 2e7;
    constexpr double beyondAnyLimit = 1e15;
    const double work = workOfGraph(model);
    return work < aMoment || (work > beyondAnyLimit && formats::isCompiled(model));
}

SharedCompilation compileAndJudge(const std::shared_ptr<const Model>& model, const Settings& settings)
{
    const Result<SharedCompilation> compilation = Compiler(model).compileOnce(settings);
    if (!compilation) {
        return nullptr;
    }
    const auto limit = settings.effectiveLimit();
    ensure(!(*compilation)->fits || !limit || (*compilation)->sramBytes() <= *limit, "the limit is not kept");
    requireRightOutputs(**compilation);
    return *compilation;
}

} // namespace weir::fuzz
