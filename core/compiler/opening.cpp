#include "compiler/compiler.h"

#include "base/files.h"
#include "formats/formats.h"
#include "npu/read_program.h"

namespace weir {
namespace {

/// The accelerator's default, but with shared SRAM if the program has no use for a cache.
Target likelyTarget(const program::Program& program)
{
    const Target usual = defaultTarget(program.accelerator);
    return program.cacheBytes > 0 ? usual : builtInTarget(program.accelerator, usual.systemName, "Shared_Sram");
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
    const bool suitsFile = target && target->accelerator == program->accelerator;
    result->settings.target = suitsFile ? *target : likelyTarget(*program);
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
    result->runtime = cpu::runtimeNeedsOf(*compiled);
    result->file = compiled->file;
    result->needs = firmwareNeedsOf(*compiled, result->program, result->runtime, std::ssize(*result->file),
                                    result->analysis.cycles, result->settings);
    result->shortfalls = shortfallsOf(result->needs, result->settings);
    // The limit is for the scheduler, and this file has its schedule.
    std::erase_if(result->shortfalls, [](const Shortfall& one) { return one.resource == Resource::Limit; });
    result->fits = result->shortfalls.empty();
    result->model = std::move(compiled);
    return result;
}

} // namespace weir
