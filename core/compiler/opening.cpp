#include "compiler/compiler.h"

#include "base/files.h"
#include "formats/formats.h"
#include "model/pte.h"
#include "npu/payload.h"
#include "npu/read_program.h"

namespace weir {
namespace {

/// The one that the file records. Or else the accelerator's default, but with shared SRAM if the program has no use for
/// a cache.
Target likelyTarget(const Model& compiled, const program::Program& program)
{
    if (compiled.ptePart) {
        if (const auto recorded = resolveTarget(withRecordedTarget({}, compiled))) {
            return recorded->target;
        }
    }
    const Target usual = defaultTarget(program.accelerator);
    return program.cacheBytes > 0 ? usual : builtInTarget(program.accelerator, usual.systemName, "Shared_Sram");
}

/// The file, or a delegate's part of it.
Bytes storedBytesOf(const Model& compiled)
{
    const bool isDelegate = compiled.ptePart && compiled.ptePart->soleCall;
    return isDelegate ? compiled.ptePart->firstEthosDelegate()->bytes : std::ssize(*compiled.file);
}

} // namespace

Result<std::shared_ptr<const Model>> loadModel(const std::filesystem::path& path)
{
    Result<Blob> bytes = readFile(path);
    if (!bytes) {
        return fail(bytes.error());
    }
    Result<Model> model = formats::readModel(share(std::move(*bytes)));
    if (!model) {
        return fail("{}: {}", path.string(), model.error().message);
    }
    return std::make_shared<const Model>(std::move(*model));
}

TargetChoice withRecordedTarget(TargetChoice choice, const Model& model)
{
    const pte::Delegate* delegate = model.ptePart ? model.ptePart->firstEthosDelegate() : nullptr;
    const Result<npu::Payload> payload = npu::readPayload(delegate ? BlobView(*delegate->payload) : BlobView());
    if (delegate == nullptr || !payload || !choice.board.empty()) {
        return choice;
    }
    choice.accelerator = payload->accelerator;
    const auto inMode = [&](const std::string& mode) -> std::optional<TargetChoice> {
        for (const std::string& system : {delegate->system, std::string()}) {
            TargetChoice filled = choice;
            filled.system = choice.system.empty() ? system : choice.system;
            filled.memoryMode = choice.memoryMode.empty() ? mode : choice.memoryMode;
            if (resolveTarget(filled)) {
                return filled;
            }
        }
        return std::nullopt;
    };
    if (std::optional<TargetChoice> recorded = inMode(delegate->memoryMode)) {
        return std::move(*recorded);
    }
    // The mode is from a configuration that is not at hand, so the commands must tell its kind.
    const Result<program::Program> program = npu::readProgram(model);
    return inMode(program && program->cacheBytes > 0 ? "Dedicated_Sram" : "Shared_Sram").value_or(choice);
}

Result<SharedCompilation> inspectCompiled(std::shared_ptr<const Model> compiled, const std::optional<Target>& target,
                                          const Task& task, const Choice& choice)
{
    task.report("Reading commands");
    Result<program::Program> program = npu::readProgram(*compiled);
    if (!program) {
        return fail(program.error());
    }
    task.report("Checking");
    Result<verify::Findings> findings = verify::checkStreams(*compiled, task);
    if (!findings) {
        return fail(findings.error());
    }

    auto result = std::make_shared<Compilation>();
    result->isInspection = true;
    if (target && compiled->ptePart && compiled->ptePart->firstEthosDelegate() == nullptr) {
        program->accelerator = target->accelerator;
    }
    const bool suitsFile = target && target->accelerator == program->accelerator;
    result->settings.target = suitsFile ? *target : likelyTarget(*compiled, *program);
    result->settings.budgets = choice.budgets;
    result->settings.cpu = choice.cpu;
    result->settings.runtimeAllowance = choice.runtimeAllowance;
    result->program = std::move(*program);
    result->settings.confirmed = choice.confirmed;
    result->findings = std::move(*findings);
    verify::setAsideConfirmed(result->findings, result->settings.effectiveProfile().confirmed);
    task.report("Analysing");
    result->analysis =
        analyse::analyseProgram(result->program, *compiled, result->settings.target, result->settings.effectiveCpu());
    result->runtime = compiled->ptePart ? cpu::RuntimeNeeds() : cpu::runtimeNeedsOf(*compiled);
    result->file = compiled->file;
    result->needs = firmwareNeedsOf(*compiled, result->program, result->runtime, storedBytesOf(*compiled),
                                    result->analysis.cycles, result->settings);
    result->shortfalls = shortfallsOf(result->needs, result->settings);
    // The limit is for the scheduler, and this file has its schedule.
    std::erase_if(result->shortfalls, [](const Shortfall& one) { return one.resource == Resource::Limit; });
    result->fits = result->shortfalls.empty();
    result->model = std::move(compiled);
    return result;
}

} // namespace weir
