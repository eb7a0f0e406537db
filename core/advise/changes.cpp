#include "advise/changes.h"

#include "advise/cut_points.h"
#include "base/text.h"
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
        std::move(base), ChangeKind::IntegerIo, "Take and give the quantised values",
        "The application writes and reads the quantised values, by the scale and zero point in the header.");
}

Candidate withChannelsLast(Candidate base)
{
    base.settings.edits.channelsLast = true;
    return withChange(std::move(base), ChangeKind::ChannelsLast, "Put the channels last",
                      "The application keeps the channels last (NHWC), as a camera gives them.");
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

void addMemoryModes(Candidates& candidates, const Candidate& base)
{
    static constexpr std::array asks = {"The firmware copies the model to SRAM before it runs.",
                                        "The tensor arena moves to SRAM.",
                                        "The tensor arena moves to DRAM, and the NPU gets a cache in SRAM."};
    for (const TargetChoice& target : otherMemoryModes(base.target, base.settings.target)) {
        if (const Result<ResolvedTarget> resolved = resolveTarget(target)) {
            const MemoryMode mode = resolved->target.mode();
            addOnTarget(candidates,
                        withChange(base, ChangeKind::MemoryMode, fmt::format("Use {} mode", labelOf(mode)),
                                   asks.at(static_cast<std::size_t>(mode))),
                        target);
        }
    }
}

void addCuts(Candidates& candidates, const Candidate& base, const Compilation& present)
{
    if (!base.settings.edits.cutAt.empty()) {
        return;
    }
    for (const CutPoint& cut : cutPointsOf(present)) {
        const std::string dropped = counted(cut.droppedOperators, "operator");
        Candidate& candidate = candidates.emplace_back(
            withChange(base, ChangeKind::Cut, fmt::format("Leave the last {} to the application", dropped),
                       fmt::format("The application does the post-processing, from {}.",
                                   counted(std::ssize(cut.tensors), "tensor"))));
        for (const TensorId tensor : cut.tensors) {
            candidate.settings.edits.cutAt.push_back(spellTensor(*present.model, tensor));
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

/// The height and width of the one input that is an image, whether its channels come first or last.
std::optional<ImageSize> imageSizeOf(const Model& model)
{
    constexpr int mostChannels = 4;
    if (model.inputs.size() != 1 || model.tensors[model.inputs[0]].shape.size() != 4) {
        return std::nullopt;
    }
    const Shape& shape = model.tensors[model.inputs[0]].shape;
    return shape[1] <= mostChannels && shape[3] > mostChannels ? ImageSize{shape[2], shape[3]}
                                                               : ImageSize{shape[1], shape[2]};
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

Candidates withOtherChanges(const Candidate& base, const Compilation& present)
{
    Candidates candidates;
    addDroppedConstraints(candidates, base);
    addMemoryModes(candidates, base);
    addCuts(candidates, base, present);
    addOtherNpus(candidates, base);
    addLargerNpu(candidates, base);
    return candidates;
}

Candidate withRoomFor(Candidate base, const FirmwareNeeds& needs)
{
    constexpr Bytes kib = 1024;
    Settings& settings = base.settings;
    const std::optional<Bytes> limit = settings.effectiveLimit();
    const std::optional<Bytes> budget = settings.effectiveBudgets().sramBytes;
    const bool takesLeast = settings.strategy == Strategy::Size;
    Bytes before = 0;
    Bytes after = 0;
    if (limit ? needs.limitedBytes > *limit : takesLeast && !budget) {
        before = limit.value_or(needs.limitedBytes);
        settings.limit = after = roundUp(needs.limitedBytes, kib);
    }
    if (budget && needs.sramBytes > *budget) {
        before = *budget;
        settings.budgets.sramBytes = after = roundUp(needs.sramBytes, kib);
    }
    settings.strategy = takesLeast ? Strategy::Performance : settings.strategy;
    if (after == 0) {
        return withChange(std::move(base), ChangeKind::MoreSram, "Use more of the SRAM that is allowed", "");
    }
    const bool isLittle = static_cast<double>(after) <= littleMoreSram * static_cast<double>(before);
    return withChange(std::move(base), isLittle ? ChangeKind::MoreSram : ChangeKind::MuchMoreSram,
                      fmt::format("Allow {} KiB of SRAM", formatCount(after / kib)),
                      "The firmware must spare that much.");
}

Candidates withSmallerInputs(const Candidate& base, const Model& model)
{
    // Five strides of two are usual, and skips only line up if the size is a multiple of them all.
    constexpr int largestStep = 32;
    const std::optional<ImageSize> size = imageSizeOf(model);
    if (!size) {
        return {};
    }
    const int step = std::gcd(largestStep, std::gcd(size->height, size->width));
    Candidates candidates;
    for (int height = step; height < size->height; height += step) {
        const int width =
            std::max(1, static_cast<int>(std::lround(1.0 * size->width * height / size->height / step))) * step;
        candidates
            .emplace_back(withChange(base, ChangeKind::Resize, fmt::format("Shrink the input to {}x{}", height, width),
                                     "The results change, so accuracy must be checked again."))
            .settings.edits.inputSize = ImageSize{height, width};
    }
    return candidates;
}

} // namespace weir::advise
