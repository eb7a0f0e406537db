#include "report/deployment_checks.h"

#include "base/text.h"
#include "compiler/behaviour_uses.h"
#include "report/budgets.h"
#include "report/deployment.h"
#include "report/executorch.h"
#include "report/headline.h"
#include "report/runtime.h"
#include "report/text.h"
#include "settings/names.h"

#include <fmt/ranges.h>

#include <cmath>

namespace weir::report {
namespace {

struct CheckResult {
    CheckVerdict verdict = CheckVerdict::NotChecked;
    std::string finding;
    std::string remedy;
};

/// Nothing if the check does not apply.
using MaybeResult = std::optional<CheckResult>;

constexpr const char* chooseBoardRemedy = "Choose your board (--board).";

CheckResult forAnotherTarget()
{
    return {CheckVerdict::NotChecked, "The file is for another target, so its figures do not hold here.",
            "Compile the model for this one."};
}

/// Older compilers declare a cache that no command addresses.
bool addressesCache(const Compilation& c)
{
    return std::ranges::any_of(c.analysis.buffers,
                               [](const analyse::Buffer& buffer) { return buffer.region == program::cacheRegion; });
}

std::string overBudgetRemedy(const Compilation& c, Resource resource)
{
    const Shortfall& shortfall = *std::ranges::find(c.shortfalls, resource, &Shortfall::resource);
    return fmt::format("{}, or raise the {} ({} {}).",
                       c.isPte()        ? "Export the model with Weir as its compiler"
                       : c.isInspection ? "Compile the source model with Weir"
                                        : "Follow the advice",
                       resource == Resource::Limit ? "limit" : "budget", flagOf(resource), leastValueFor(shortfall));
}

std::string noBudgetRemedy(const Compilation& c, Resource resource)
{
    const bool couldBeBoards = resource != Resource::Time && !c.settings.target.board;
    return fmt::format("{} a budget ({}).", couldBeBoards ? "Choose your board, or set" : "Set", flagOf(resource));
}

CheckResult checkBytes(const Compilation& c, Resource resource)
{
    const Bytes needed = std::llround(amountOf(c.needs, resource));
    const std::optional<double> budget = budgetOf(c.settings, resource);
    if (!budget) {
        return {CheckVerdict::NotChecked, fmt::format("Needs {}, and there is no budget.", kibPhrase(needed)),
                noBudgetRemedy(c, resource)};
    }
    const Bytes room = std::llround(*budget);
    const std::string use = fmt::format("Needs {} of {}", kibPhrase(needed), roundKibPhrase(room));
    if (c.exceeds(resource)) {
        return {CheckVerdict::Failed, fmt::format("{}: {} too many.", use, counted(needed - room, "byte")),
                overBudgetRemedy(c, resource)};
    }
    // What is left is rounded down, and is exact where it is little.
    const Bytes left = room - needed;
    return {CheckVerdict::Passed,
            fmt::format("{}, which leaves {}.", use,
                        left < Bytes{10} * 1024 ? counted(left, "byte") : formatCount(left / 1024) + " KiB")};
}

/// What is checked, and against what.
struct Checked {
    const Compilation& compilation;
    const std::optional<Board>& board;
    Requirements needs;

    [[nodiscard]] bool hasOtherAccelerator() const
    {
        return board && compilation.analysis.totals.npuRegions > 0 &&
               board->accelerator != compilation.program.accelerator;
    }

    [[nodiscard]] bool lacksCache() const
    {
        return addressesCache(compilation) && compilation.settings.target.mode() != MemoryMode::DedicatedSram;
    }
};

MaybeResult checkAccelerator(const Checked& on)
{
    const Compilation& c = on.compilation;
    if (c.analysis.totals.npuRegions == 0) {
        return {{CheckVerdict::Warning, "Nothing runs on the NPU.", "The problems give each operator's reason."}};
    }
    const std::string_view compiledFor = specOf(c.program.accelerator).shortName;
    if (!on.board) {
        return {{CheckVerdict::NotChecked,
                 fmt::format("Compiled for the {}. The driver refuses it on any other.", compiledFor),
                 chooseBoardRemedy}};
    }
    if (on.hasOtherAccelerator()) {
        const std::string_view present = specOf(on.board->accelerator).shortName;
        return {{CheckVerdict::Failed,
                 fmt::format("Compiled for the {}, and the board has a {}, so the driver will refuse it.", compiledFor,
                             present),
                 fmt::format("Compile the {}model for the {}.", c.isInspection ? "source " : "", present)}};
    }
    return {{CheckVerdict::Passed, fmt::format("Compiled for the board's {}.", compiledFor)}};
}

std::string memoryModeSentence(const Compilation& c)
{
    const std::string& shown = c.settings.target.memoryModeName;
    const std::string recorded = c.isPte() ? c.model->ptePart->firstEthosDelegate()->memoryMode : "";
    if (!c.isInspection || recorded == shown) {
        return fmt::format("Compiled for {}. The driver does not check the mode.", printable(shown));
    }
    return recorded.empty()
               ? fmt::format("The file does not record its memory mode, so {} is assumed.", printable(shown))
               : fmt::format("Compiled for {}, and shown in {}.", inQuotes(recorded), printable(shown));
}

MaybeResult checkMemoryMode(const Checked& on)
{
    const Compilation& c = on.compilation;
    if (c.analysis.totals.npuRegions == 0) {
        return {};
    }
    const Target& target = c.settings.target;
    const std::string mode = printable(target.memoryModeName);
    const std::string cache = bothSizes(c.program.cacheBytes);
    const std::optional<Bytes> room = c.settings.effectiveLimit();
    // Without a board, the mode may be only a default.
    const CheckVerdict mismatch = on.board ? CheckVerdict::Failed : CheckVerdict::Warning;
    const char* recompile = "Compile the source model for this target, or choose the memory mode that the file is for.";
    if (on.hasOtherAccelerator()) {
        return forAnotherTarget();
    }
    if (on.lacksCache()) {
        return {{mismatch,
                 fmt::format("The file needs a cache of {} beside an arena in DRAM, and {} has none. Without it, "
                             "the results are wrong and there is no error.",
                             cache, mode),
                 recompile}};
    }
    if (c.isInspection && target.mode() == MemoryMode::DedicatedSram && room && c.program.cacheBytes > *room) {
        return {{mismatch, fmt::format("The file needs a cache of {}, and {} has {}.", cache, mode, bothSizes(*room)),
                 recompile}};
    }
    if (!on.board) {
        return {{CheckVerdict::NotChecked, memoryModeSentence(c), chooseBoardRemedy}};
    }
    const auto isDram = [](const MemoryRegion& region) { return region.memory == MemoryKind::Dram; };
    if (!on.board->hasDram && std::ranges::any_of(on.needs.regions, isDram)) {
        return {{CheckVerdict::Failed, fmt::format("{} needs DRAM here, and Weir knows of none on the board.", mode),
                 "Use the board's own system and memory mode."}};
    }
    if (!on.board->arrangements.contains(target.mode())) {
        return {{CheckVerdict::Warning, fmt::format("The board is not known to work in {}.", mode),
                 "Use the board's own memory mode."}};
    }
    if (c.isInspection && target.mode() == MemoryMode::DedicatedSram && !addressesCache(c)) {
        return {{CheckVerdict::Warning,
                 fmt::format("The file uses no cache, so it may be for another mode than {}. It would run from DRAM "
                             "alone, and a driver with a small fast memory may refuse it.",
                             mode),
                 recompile}};
    }
    return {{CheckVerdict::Passed, fmt::format("The board has each memory that the file needs in {}.", mode)}};
}

MaybeResult checkLimit(const Checked& on)
{
    const Compilation& c = on.compilation;
    return c.isInspection || !c.settings.effectiveLimit() ? MaybeResult() : checkBytes(c, Resource::Limit);
}

MaybeResult checkSram(const Checked& on)
{
    const Compilation& c = on.compilation;
    CheckResult result = checkBytes(c, Resource::Sram);
    if (on.lacksCache() || on.hasOtherAccelerator()) {
        return forAnotherTarget();
    }
    if (isOverLimitInAll(c)) {
        return {{CheckVerdict::Warning,
                 fmt::format("Needs {} in all, which is more than the limit. That is only for the plan.",
                             kibPhrase(c.needs.sramBytes)),
                 result.remedy}};
    }
    return result;
}

MaybeResult checkFlash(const Checked& on)
{
    if (on.hasOtherAccelerator()) {
        return forAnotherTarget();
    }
    return checkBytes(on.compilation, Resource::Flash);
}

MaybeResult checkTime(const Checked& on)
{
    const Compilation& c = on.compilation;
    const std::optional<double> budget = budgetOf(c.settings, Resource::Time);
    const std::string time = inferenceTimePhrase(c.needs);
    const char* measure = "Measure an inference on the board.";
    if (!budget) {
        return {{CheckVerdict::NotChecked, fmt::format("Inference time: {}. There is no budget.", time),
                 noBudgetRemedy(c, Resource::Time)}};
    }
    if (on.lacksCache() || on.hasOtherAccelerator()) {
        return forAnotherTarget();
    }
    const std::string use = fmt::format("Inference time: {}. The budget is {}.", time, formatSeconds(*budget));
    if (c.exceeds(Resource::Time)) {
        return {{CheckVerdict::Failed, use, overBudgetRemedy(c, Resource::Time)}};
    }
    if (const int untimed = c.needs.cpu.untimedOperators; untimed > 0) {
        return {{CheckVerdict::NotChecked,
                 fmt::format("{} That leaves out {}, whose time is unknown.", use, counted(untimed, "CPU operator")),
                 measure}};
    }
    if (timesFurtherSubgraphs(c)) {
        return {{CheckVerdict::NotChecked, use + " That takes each subgraph once, and a loop may run more often.",
                 measure}};
    }
    if (c.needs.seconds() + c.needs.cpu.seconds > *budget) {
        return {{CheckVerdict::Warning, use + " The CPU's share is good to a factor of two, and twice is too slow.",
                 measure}};
    }
    return {{CheckVerdict::Passed, use}};
}

MaybeResult checkKernels(const Checked& on)
{
    const Compilation& c = on.compilation;
    constexpr std::size_t mostKernels = 3;
    if (c.isForExecuTorch()) {
        return {};
    }
    if (c.program.separateIo) {
        return {{CheckVerdict::Warning, "TFLite Micro cannot run a model with separate I/O regions.",
                 "Call the driver yourself, or compile without them."}};
    }
    const std::vector<Problem> missing = findMissingKernels(c);
    if (missing.empty()) {
        return {{CheckVerdict::Passed, "TFLite Micro has a kernel for every operator."}};
    }
    std::string finding;
    for (std::size_t i = 0; i < std::min(missing.size(), mostKernels); ++i) {
        finding += missing[i].title + ". ";
    }
    if (missing.size() > mostKernels) {
        finding += fmt::format("It lacks {} more. ", missing.size() - mostKernels);
    }
    return {{CheckVerdict::Failed, finding + missing.front().rule,
             missing.size() == 1 ? missing.front().remedy : "Change the model, or register kernels of your own."}};
}

MaybeResult checkArena(const Checked& on)
{
    const Compilation& c = on.compilation;
    if (!c.isForTfliteMicro()) {
        return {};
    }
    const cpu::ArenaNeeds& arena = c.runtime.arena;
    if (std::string warning = allowanceWarning(c, c.settings.runtimeAllowance); !warning.empty()) {
        const bool loadsAtAll = c.needs.tensorArenaBytes >= std::min(arena.referenceBytes, arena.cmsisNnBytes);
        return {{loadsAtAll ? CheckVerdict::Warning : CheckVerdict::Failed, std::move(warning),
                 "Raise the runtime allowance, or leave it to Weir."}};
    }
    if (!arena.unknownOperators.empty()) {
        return {{CheckVerdict::NotChecked,
                 fmt::format("Weir does not know the memory that {} of operator will ask for.",
                             counted(std::ssize(arena.unknownOperators), "type")),
                 "Measure the arena on the board, and set the runtime allowance."}};
    }
    return {{CheckVerdict::Passed,
             fmt::format("TFLite Micro loads the model in {} of the {}.", formatCount(arena.leastBytes()),
                         counted(c.needs.tensorArenaBytes, "byte"))}};
}

MaybeResult checkExecuTorch(const Checked& on)
{
    const Compilation& c = on.compilation;
    if (!c.isForExecuTorch()) {
        return {};
    }
    if (c.program.separateIo) {
        return {{CheckVerdict::Warning, "With separate I/O regions, it runs only under Linux.",
                 "For a Cortex-M, compile without them."}};
    }
    if (c.isTosa() || isSoleDelegate(c)) {
        return {{CheckVerdict::NotChecked,
                 "These figures are one delegate's. Planned memory, CPU calls and other delegates come on top.",
                 c.isTosa() ? "Open the exported .pte for all of it." : "Choose the whole method for all of it."}};
    }
    if (c.settings.runtimeAllowance) {
        return {};
    }
    return {{CheckVerdict::NotChecked,
             "It also needs memory for the method's own structures and its kernels, which the file does not record.",
             "Measure that on the board, and set the runtime allowance (--runtime-allowance)."}};
}

MaybeResult checkDriver(const Checked& on)
{
    if (!on.needs.needsCop2) {
        return {};
    }
    return {{CheckVerdict::Warning, "The payload is COP2, which drivers up to November 2025 refuse.",
             "Use a newer driver, or compile for COP1."}};
}

MaybeResult checkCommands(const Checked& on)
{
    const Compilation& c = on.compilation;
    if (c.analysis.totals.npuRegions == 0) {
        return {};
    }
    if (const std::vector<verify::Violation>& broken = c.findings.violations; !broken.empty()) {
        return {{CheckVerdict::Failed,
                 fmt::format("The commands break the rule {}, so the NPU may compute wrong results.",
                             inQuotes(broken.front().rule)),
                 "Compile the source model again."}};
    }
    return {{CheckVerdict::Passed, "They break none of the hardware's rules."}};
}

MaybeResult checkUnconfirmed(const Checked& on)
{
    const Compilation& c = on.compilation;
    if (const Behaviours refuted = refutedBehavioursOf(c); !refuted.empty()) {
        return {{CheckVerdict::Failed,
                 fmt::format("The file relies on {}, which the board has refuted.", nameOf(*refuted.begin())),
                 "Compile the source model for this board."}};
    }
    if (c.findings.unconfirmed.empty() && !c.findings.confirmed.empty()) {
        return {{CheckVerdict::Passed, "A board test has confirmed the NPU behaviour that the file relies on."}};
    }
    if (c.findings.unconfirmed.empty()) {
        return {};
    }
    return {{CheckVerdict::NotChecked,
             fmt::format("The file relies on {} of NPU behaviour that Weir has not seen confirmed.",
                         counted(std::ssize(c.findings.unconfirmed), "kind")),
             c.isInspection
                 ? "Check it on your board once (weirc board-test)."
                 : "Check it on your board once (weirc board-test), or compile conservatively (--conservative)."}};
}

std::string tallySentence(const std::vector<Check>& checks)
{
    std::vector<std::string> parts;
    for (const auto& [verdict, words] : {std::pair{CheckVerdict::Failed, "failed"},
                                         {CheckVerdict::Warning, "with a warning"},
                                         {CheckVerdict::Passed, "passed"},
                                         {CheckVerdict::NotChecked, "not checked"}}) {
        if (const auto count = std::ranges::count(checks, verdict, &Check::verdict); count > 0) {
            parts.push_back(fmt::format("{} {}", count, words));
        }
    }
    return fmt::format("Of {}: {}.", counted(std::ssize(checks), "check"), fmt::join(parts, ", "));
}

/// Empty if no budget is known to be met.
std::string metBudgetsTitle(const std::vector<Check>& checks)
{
    std::vector<std::string_view> names;
    for (const auto& [key, name] : {std::pair{"sram", "SRAM"}, {"flash", "flash"}, {"time", "time"}}) {
        if (std::ranges::find(checks, key, &Check::key)->verdict == CheckVerdict::Passed) {
            names.emplace_back(name);
        }
    }
    if (names.size() < 2) {
        return names.empty() ? "" : fmt::format("Fits the {} budget", names.front());
    }
    return fmt::format("Fits the {} and {} budgets", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

} // namespace

std::vector<Check> deploymentChecks(const Compilation& compilation, const std::optional<Board>& chosen)
{
    struct Entry {
        const char* key;
        const char* title;
        MaybeResult (*check)(const Checked&);
    };
    static constexpr std::array<Entry, 12> table = {{{"accelerator", "Accelerator", checkAccelerator},
                                                     {"memory-mode", "Memory mode", checkMemoryMode},
                                                     {"limit", "SRAM limit", checkLimit},
                                                     {"sram", "SRAM in all", checkSram},
                                                     {"flash", "Flash", checkFlash},
                                                     {"time", "Time", checkTime},
                                                     {"kernels", "Kernels", checkKernels},
                                                     {"tensor-arena", "Tensor arena", checkArena},
                                                     {"executorch", "ExecuTorch", checkExecuTorch},
                                                     {"driver", "Driver", checkDriver},
                                                     {"commands", "Commands", checkCommands},
                                                     {"unconfirmed", "Hardware", checkUnconfirmed}}};
    const std::optional<Board>& own = compilation.settings.target.board;
    const Checked checked{compilation, own ? own : chosen, requirementsOf(compilation)};
    std::vector<Check> checks;
    for (const Entry& entry : table) {
        if (MaybeResult result = entry.check(checked)) {
            checks.push_back(
                {entry.key, entry.title, result->verdict, std::move(result->finding), std::move(result->remedy)});
        }
    }
    return checks;
}

Check overallVerdict(const Compilation& compilation, const std::vector<Check>& checks)
{
    const auto any = [&](CheckVerdict verdict) { return std::ranges::count(checks, verdict, &Check::verdict) > 0; };
    Check overall{.key = "overall", .finding = tallySentence(checks)};
    if (any(CheckVerdict::Failed)) {
        overall.verdict = CheckVerdict::Failed;
        const bool isOnlySlow = compilation.shortfalls.size() == 1 && compilation.exceeds(Resource::Time);
        const bool failsOnlyTime = std::ranges::all_of(
            checks, [](const Check& check) { return check.verdict != CheckVerdict::Failed || check.key == "time"; });
        overall.title = (compilation.fits ? failsOnlyTime : isOnlySlow) ? "Too slow"
                        : compilation.fits                              ? "Will not run as it is"
                                                                        : "Does not fit";
    } else if (std::string title = metBudgetsTitle(checks); !title.empty()) {
        overall.verdict = any(CheckVerdict::Warning) ? CheckVerdict::Warning : CheckVerdict::Passed;
        overall.title = std::move(title);
    } else {
        overall.verdict = any(CheckVerdict::Warning) ? CheckVerdict::Warning : CheckVerdict::NotChecked;
        overall.title =
            compilation.settings.effectiveBudgets() == Budgets() ? "No budget to check against" : "Not known to fit";
    }
    return overall;
}

std::vector<std::string> exportWarnings(const std::vector<Check>& checks)
{
    std::vector<std::string> warnings;
    for (const Check& check : checks) {
        const bool makesHeaderWrong =
            check.key == "tensor-arena" || check.key == "memory-mode" || check.key == "kernels";
        if (check.verdict == CheckVerdict::Failed || (check.verdict == CheckVerdict::Warning && makesHeaderWrong)) {
            warnings.push_back(fmt::format("{}: {} {}", check.title, check.finding, check.remedy));
        }
    }
    return warnings;
}

std::string_view nameOf(CheckVerdict verdict)
{
    static constexpr std::array names = {"passed", "warning", "failed", "not-checked"};
    return names.at(static_cast<std::size_t>(verdict));
}

std::string_view labelOf(CheckVerdict verdict)
{
    static constexpr std::array labels = {"Passed", "Warning", "Failed", "Not checked"};
    return labels.at(static_cast<std::size_t>(verdict));
}

} // namespace weir::report
