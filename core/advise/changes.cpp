#include "advise/changes.h"

#include "base/text.h"
#include "edit/tensor_names.h"
#include "settings/constraints.h"
#include "settings/names.h"
#include "settings/target_choice.h"

#include <cmath>
#include <numeric>

namespace weir::advise {
namespace {

using Candidates = std::vector<Candidate>;

/// More than this over the budget is no longer a little more SRAM.
constexpr double littleMoreSram = 1.25;

Candidate withChange(Candidate base, ChangeKind kind, std::string title, std::string asks)
{
    base.changes.push_back({kind, std::move(title), std::move(asks)});
    return base;
}

Candidate withIntegerIo(Candidate base)
{
    base.settings.edits.integerIo = true;
    return withChange(
        std::move(base), ChangeKind::IntegerIo, "Use integer inputs and outputs",
        "The application writes and reads the quantised values, by the scale and zero point in the header.");
}

Candidate withChannelsLast(Candidate base)
{
    base.settings.edits.channelsLast = true;
    return withChange(std::move(base), ChangeKind::ChannelsLast, "Put the channels last",
                      "The application keeps the channels last (NHWC), in the shapes that the C header gives.");
}

void addOnTarget(Candidates& candidates, Candidate changed, const TargetChoice& target)
{
    if (const Result<ResolvedTarget> resolved = resolveTarget(target)) {
        changed.target = target;
        changed.settings.target = resolved->target;
        candidates.push_back(std::move(changed));
    }
}

void addDroppedConstraints(Candidates& candidates, const Candidate& base)
{
    const auto add = [&](const std::string& title, const std::string& asks, const Settings& settings) {
        candidates.push_back(
            withChange({base.target, settings, base.changes}, ChangeKind::DropConstraint, title, asks));
    };
    const std::vector<Constraint> constraints = constraintsOf(base.settings);
    Settings free = base.settings;
    for (const Constraint& constraint : constraints) {
        const auto* pin = std::get_if<Pin>(&constraint);
        add(pin ? "Drop the constraint " + spellPin(*pin)
                : fmt::format("Let {} run on the NPU", nameOf(std::get<OpCode>(constraint))),
            "", without(base.settings, constraint));
        free = without(std::move(free), constraint);
    }
    if (constraints.size() > 1) {
        add("Drop all the constraints", "", free);
    }
    if (!base.settings.disabled.empty()) {
        Settings settings = base.settings;
        settings.disabled.clear();
        add("Allow every technique", "", settings);
    }
    if (base.settings.conservative) {
        Settings settings = base.settings;
        settings.conservative = false;
        add("Stop compiling conservatively", "Check the outputs on your board once.", settings);
    }
}

void addMoreCommands(Candidates& candidates, const Candidate& base, const Compilation& present)
{
    if (!present.frontier.empty() && present.frontier[present.chosen].slowdownForFewCommands > 1) {
        Candidate changed = withChange(base, ChangeKind::DropConstraint, "Allow more commands", "");
        changed.settings.disabled.insert(Technique::FewCommands);
        candidates.push_back(std::move(changed));
    }
}

std::string whatMoves(MemoryMode from, MemoryMode to, bool isTosa)
{
    if (to == MemoryMode::SramOnly) {
        return "The firmware copies the model to SRAM before it runs.";
    }
    const bool movesModel = from == MemoryMode::SramOnly;
    const char* arena = isTosa ? "scratch" : "tensor arena";
    if (to == MemoryMode::SharedSram) {
        return movesModel ? "The model moves out of SRAM." : fmt::format("The {} moves to SRAM.", arena);
    }
    return fmt::format("The {} {} to DRAM, and the NPU gets {} in SRAM.", arena,
                       movesModel ? "and the model move" : "moves", isTosa ? "a fast scratch" : "a cache");
}

void addMemoryModes(Candidates& candidates, const Candidate& base, const Compilation& present)
{
    const std::optional<Bytes> limit = base.settings.effectiveLimit();
    const std::optional<Bytes> budget = base.settings.effectiveBudgets().sramBytes;
    const std::optional<Bytes> room = budget ? budget : limit;
    for (const TargetChoice& target : otherMemoryModes(base.target, base.settings.target)) {
        const Result<ResolvedTarget> resolved = resolveTarget(target);
        if (!resolved || (resolved->target.mode() == MemoryMode::SramOnly && room &&
                          present.analysis.totals.constantBytes > *room)) {
            continue;
        }
        const MemoryMode mode = resolved->target.mode();
        Candidate changed = withChange(base, ChangeKind::MemoryMode, fmt::format("Use {} mode", labelOf(mode)),
                                       whatMoves(base.settings.target.mode(), mode, present.isTosa()));
        // The present mode's own limit says how much SRAM there is, whatever it is used for.
        if (limit && !budget && resolved->target.arenaCacheSize != limit) {
            changed.settings.limit = limit;
        }
        addOnTarget(candidates, std::move(changed), target);
    }
}

void addCuts(Candidates& candidates, const Candidate& base, const Compilation& present)
{
    for (const CutPoint& cut : base.settings.edits.cutAt.empty() ? cutPointsOf(present) : std::vector<CutPoint>()) {
        if (cut.isPromising) {
            candidates.push_back(withCut(base, cut, *present.model));
        }
    }
}

void addOtherNpus(Candidates& candidates, const Candidate& base)
{
    for (const BoardDescription& board : otherNpus(base.target)) {
        Candidate changed = withChange(base, ChangeKind::OtherNpu,
                                       fmt::format("Use the chip's {}", specOf(board.accelerator).shortName),
                                       "The model moves to the firmware of the CPU beside that NPU.");
        changed.settings.cpu = {};
        addOnTarget(candidates, std::move(changed), withBoard(base.target, board.name));
    }
}

void addLargerNpu(Candidates& candidates, const Candidate& base)
{
    const AcceleratorSpec& present = specOf(base.settings.target.accelerator);
    for (const Accelerator accelerator : allAccelerators) {
        const AcceleratorSpec& spec = specOf(accelerator);
        if (spec.product == present.product &&
            spec.cores * spec.macsPerCore == 2 * present.cores * present.macsPerCore) {
            TargetChoice target = base.target;
            target.accelerator = accelerator;
            addOnTarget(candidates,
                        withChange(base, ChangeKind::LargerNpu, fmt::format("Move to a {}", spec.shortName),
                                   "It takes another chip; the figures assume the same memories."),
                        target);
        }
    }
}

} // namespace

Candidates withExactEdits(const Candidate& base)
{
    const ModelEdits& edits = base.settings.edits;
    Candidates candidates;
    if (!edits.integerIo) {
        candidates.push_back(withIntegerIo(base));
    }
    if (!edits.channelsLast) {
        candidates.push_back(withChannelsLast(base));
    }
    if (candidates.size() == 2) {
        candidates.push_back(withChannelsLast(withIntegerIo(base)));
    }
    return candidates;
}

Candidates withOtherChanges(const Option& base, const Compilation& present)
{
    Candidates candidates;
    addDroppedConstraints(candidates, base);
    addMoreCommands(candidates, base, present);
    addMemoryModes(candidates, base, present);
    addCuts(candidates, base, present);
    addOtherNpus(candidates, base);
    // More MACs save time, and nothing else.
    if (base.result.fits() || std::ranges::count(base.result.shortfalls, Resource::Time, &Shortfall::resource) > 0) {
        addLargerNpu(candidates, base);
    }
    return candidates;
}

Candidate withCut(const Candidate& base, const CutPoint& cut, const Model& model)
{
    const std::string dropped = cut.droppedOperators == 1 ? "operator" : counted(cut.droppedOperators, "operator");
    Candidate candidate =
        withChange(base, ChangeKind::Cut, fmt::format("Leave the last {} to the application", dropped),
                   fmt::format("The application does the post-processing, from {}, in time and memory of its own.",
                               counted(std::ssize(cut.tensors), "tensor")));
    for (const TensorId tensor : cut.tensors) {
        candidate.settings.edits.cutAt.push_back(edit::spellTensor(model, tensor));
    }
    return candidate;
}

Candidate withRoomFor(const Option& base, const FirmwareNeeds& needs)
{
    constexpr Bytes kib = 1024;
    Candidate candidate = base;
    Settings& settings = candidate.settings;
    const std::optional<Bytes> limit = settings.effectiveLimit();
    const std::optional<Bytes> budget = settings.effectiveBudgets().sramBytes;
    const bool takesLeast = settings.strategy == Strategy::Size;
    Bytes before = 0;
    Bytes after = 0;
    if (limit ? needs.limitedBytes > *limit : takesLeast && !budget) {
        before = limit.value_or(base.result.needs.limitedBytes);
        settings.limit = after = roundUp(needs.limitedBytes, kib);
    }
    if (budget && needs.sramBytes > *budget) {
        before = *budget;
        settings.budgets.sramBytes = after = roundUp(needs.sramBytes, kib);
    }
    // Where the model fits already, the room is there to be used.
    settings.strategy = takesLeast && base.result.fits() ? Strategy::Performance : settings.strategy;
    if (after == 0) {
        return withChange(std::move(candidate), ChangeKind::MoreSram, "Use more of the SRAM that is allowed", "");
    }
    const std::optional<Bytes> ofBoard =
        settings.target.board ? settings.target.board->budgets.sramBytes : std::nullopt;
    const bool passesBoard = ofBoard && after > *ofBoard;
    const bool isLittle = !passesBoard && static_cast<double>(after) <= littleMoreSram * static_cast<double>(before);
    return withChange(std::move(candidate), isLittle ? ChangeKind::MoreSram : ChangeKind::MuchMoreSram,
                      settings.effectiveBudgets().sramBytes == budget
                          ? fmt::format("Set the plan limit to {} KiB", formatCount(after / kib))
                          : fmt::format("Allow {} KiB of SRAM", formatCount(after / kib)),
                      passesBoard ? "That is more than this board's own budget, so it may take another board."
                                  : "The firmware must spare that much.");
}

Candidate withInputSize(const Candidate& base, ImageSize size)
{
    Candidate candidate =
        withChange(base, ChangeKind::Resize, fmt::format("Shrink the input to {}x{}", size.height, size.width),
                   "The results change, so accuracy must be checked again.");
    candidate.settings.edits.inputSize = size;
    return candidate;
}

std::vector<ImageSize> sizesBelow(ImageSize size)
{
    // Five strides of two are usual, and skips may line up only if the size is a multiple of them all.
    constexpr int largestStep = 32;
    constexpr int fewestSteps = 8;
    const int longer = std::max(size.height, size.width);
    const int shorter = std::min(size.height, size.width);
    int step = largestStep;
    while (step > 1 && longer < fewestSteps * step) {
        step /= 2;
    }
    // A short side, such as a spectrum's, has no such steps to take.
    const int shortStep = shorter % step == 0 || shorter > fewestSteps * step ? step : std::gcd(shorter, step);
    std::vector<ImageSize> sizes;
    for (int side = step; side < longer; side += step) {
        const int steps = static_cast<int>(std::lround(1.0 * shorter * side / longer / shortStep));
        const int other =
            shorter == longer ? side : std::clamp(steps * shortStep, std::min(shortStep, shorter), shorter);
        sizes.push_back(size.height == longer ? ImageSize{side, other} : ImageSize{other, side});
    }
    return sizes;
}

} // namespace weir::advise
