// Tries changes in rounds, each of which is compiled side by side:
//
// 1. Every change alone, and the two exact edits together.
// 2. If the exact edits help but are not enough, every other change that was not enough, on top of them.
// 3. More SRAM, alone and on top of the best edits that are not enough. That needs no new search.
// 4. If the model does not fit, the largest input that does.

#include "advise/advice.h"

#include "advise/changes.h"
#include "advise/largest_input.h"
#include "advise/ranking.h"
#include "base/parallel.h"

namespace weir::advise {
namespace {

/// How much more SRAM than now is tried in turn, for a model that fits.
constexpr std::array sramFactors = {1.1, 1.25};

/// More SRAM must save this share of the time or flash.
constexpr double gainWorthSram = 0.1;

/// The limit says nothing of a model that another mode puts in SRAM, but the user meant it as all that there is.
bool evadesLimit(const Option& option, const Option& present)
{
    const std::optional<Bytes> limit = present.settings.effectiveLimit();
    return option.settings.target.mode() == MemoryMode::SramOnly &&
           present.settings.target.mode() != MemoryMode::SramOnly && limit &&
           !budgetOf(option.settings, Resource::Sram) && option.result.needs.sramBytes > *limit;
}

bool isWorthSram(const Assessment& result, const Assessment& before)
{
    const auto saves = [&](Resource resource) {
        return amountOf(result.needs, resource) <= (1 - gainWorthSram) * amountOf(before.needs, resource);
    };
    return result.fits() && (saves(Resource::Time) || saves(Resource::Flash));
}

bool isEdit(const Change& change)
{
    return change.kind == ChangeKind::IntegerIo || change.kind == ChangeKind::ChannelsLast ||
           change.kind == ChangeKind::Cut;
}

class Adviser {
public:
    Adviser(Compiler& compiler, const Compilation& compilation, Option present, const Task& task,
            const AdviceListener& listener)
        : m_compiler(compiler), m_compilation(compilation), m_present(std::move(present)), m_task(task),
          m_listener(listener)
    {
    }

    Advice run()
    {
        std::vector<Candidate> singles = withExactEdits(m_present);
        std::ranges::move(withOtherChanges(m_present, m_compilation), std::back_inserter(singles));
        tryAll(singles);

        const Option uncut = bestEdits(false);
        const bool needsPairs = !uncut.changes.empty() && !isShippable(uncut.result);
        if (needsPairs) {
            std::vector<Candidate> pairs = withOtherChanges(uncut, m_compilation);
            std::erase_if(pairs, [&](const Candidate& pair) { return isEnoughAlone(pair.changes.back()); });
            tryAll(pairs);
        }

        tryMoreSram(m_present);
        if (needsPairs) {
            tryMoreSram(uncut);
        }
        const Option best = bestEdits(true);
        if (hasChange(best, ChangeKind::Cut) && !isShippable(best.result)) {
            tryMoreSram(best);
        }

        if (const Option& base = needsPairs ? uncut : m_present; !base.result.fits()) {
            keep(withLargestInput(m_compiler, m_compilation, base, !isShippable(best.result), m_task));
        }
        return sofar();
    }

private:
    [[nodiscard]] Advice sofar() const { return {m_present, ranked(m_present.result, m_tried)}; }

    /// Nothing if the change does not apply to the model. Edits get a whole search, since more SRAM may follow.
    [[nodiscard]] std::optional<Option> assess(const Candidate& candidate) const
    {
        const bool mayGetMoreSram = std::ranges::all_of(candidate.changes, [](const Change& change) {
            return isEdit(change) || change.kind == ChangeKind::MoreSram || change.kind == ChangeKind::MuchMoreSram;
        });
        const Result<Assessment> result = mayGetMoreSram ? m_compiler.assess(candidate.settings, m_task)
                                                         : m_compiler.assessOnce(candidate.settings, m_task);
        return result ? std::optional(Option{candidate, *result}) : std::nullopt;
    }

    /// Of the options that only edit the model, the one that gains most; the present settings if none gains.
    [[nodiscard]] Option bestEdits(bool mayCut) const
    {
        const Option* best = &m_present;
        for (const Option& option : m_tried) {
            if (std::ranges::all_of(option.changes, isEdit) && (mayCut || !hasChange(option, ChangeKind::Cut)) &&
                gainsOver(option.result, best->result)) {
                best = &option;
            }
        }
        return *best;
    }

    void keep(const std::optional<Option>& option)
    {
        if (option && !evadesLimit(*option, m_present)) {
            m_tried.push_back(*option);
        }
    }

    void publish() const
    {
        if (m_listener) {
            m_listener(sofar());
        }
    }

    void tryAll(const std::vector<Candidate>& candidates)
    {
        std::vector<std::optional<Option>> results(candidates.size());
        parallelFor(static_cast<int>(candidates.size()), [&](int i) { results[i] = assess(candidates[i]); });
        for (const std::optional<Option>& option : results) {
            keep(option);
        }
        publish();
    }

    [[nodiscard]] bool isEnoughAlone(const Change& change) const
    {
        return std::ranges::any_of(m_tried, [&](const Option& option) {
            return option.changes.size() == 1 && option.changes[0].title == change.title && isShippable(option.result);
        });
    }

    /// The least that meets the other budgets.
    [[nodiscard]] std::optional<FirmwareNeeds> roomToFit(const Option& base) const
    {
        constexpr Bytes plenty = Bytes{1} << 31;
        Candidate unlimited = withRoomFor(base, {.limitedBytes = plenty, .sramBytes = plenty});
        unlimited.settings.strategy = Strategy::Size;
        const std::optional<Option> least = assess(unlimited);
        if (!least || !least->result.fits()) {
            return std::nullopt;
        }
        // Without a limit, a long program's thinnest stripes are not tried.
        const FirmwareNeeds& thinnest = base.result.smallest;
        if (thinnest.limitedBytes < least->result.smallest.limitedBytes) {
            if (const std::optional<Option> thin = assess(withRoomFor(base, thinnest)); thin && thin->result.fits()) {
                return thinnest;
            }
        }
        return least->result.needs;
    }

    /// What the first schedule needs that saves much for a little more.
    [[nodiscard]] std::optional<FirmwareNeeds> roomToGain(const Option& base) const
    {
        for (const double factor : sramFactors) {
            FirmwareNeeds room = base.result.needs;
            room.limitedBytes = static_cast<Bytes>(factor * static_cast<double>(room.limitedBytes));
            room.sramBytes = static_cast<Bytes>(factor * static_cast<double>(room.sramBytes));
            if (const auto roomy = assess(withRoomFor(base, room)); roomy && isWorthSram(roomy->result, base.result)) {
                return roomy->result.needs;
            }
        }
        return std::nullopt;
    }

    void tryMoreSram(const Option& base)
    {
        if (const std::optional<FirmwareNeeds> room = base.result.fits() ? roomToGain(base) : roomToFit(base)) {
            keep(assess(withRoomFor(base, *room)));
            publish();
        }
    }

    Compiler& m_compiler;
    const Compilation& m_compilation;
    Option m_present;
    const Task& m_task;
    const AdviceListener& m_listener;
    std::vector<Option> m_tried;
};

} // namespace

Result<Advice> findAdvice(Compiler& compiler, const Compilation& present, const TargetChoice& target, const Task& task,
                          const AdviceListener& listener)
{
    return compiler.assess(present.settings, task).map([&](const Assessment& result) {
        return Adviser(compiler, present, {{target, present.settings, {}}, result}, task, listener).run();
    });
}

} // namespace weir::advise
