// Tries changes in rounds, each of which is compiled side by side:
//
// 1. Every change alone, and the two exact edits together.
// 2. If the exact edits help but are not enough, every other change that was not enough, on top of them.
// 3. More SRAM, which needs no new search.
// 4. If the model does not fit, the largest input that does, by bisection.

#include "advise/advice.h"

#include "advise/changes.h"
#include "advise/ranking.h"
#include "base/parallel.h"

namespace weir::advise {
namespace {

/// How much more SRAM than now is tried, in turn.
constexpr std::array sramFactors = {1.0, 1.1, 1.25, 1.5};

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
    return result.fits() && (!before.fits() || saves(Resource::Time) || saves(Resource::Flash));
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
        const std::size_t editCount = singles.size();
        std::ranges::move(withOtherChanges(m_present, m_compilation), std::back_inserter(singles));
        const std::vector<std::optional<Option>> results = tryAll(singles);

        std::optional<Option> edited;
        for (std::size_t i = 0; i < editCount; ++i) {
            if (results[i] && gainsOver(results[i]->result, (edited ? *edited : m_present).result)) {
                edited = results[i];
            }
        }
        const bool needsPairs = edited && !isShippable(edited->result);
        if (needsPairs) {
            std::vector<Candidate> pairs = withOtherChanges(*edited, m_compilation);
            std::erase_if(pairs, [&](const Candidate& pair) { return isEnoughAlone(pair.changes.back()); });
            tryAll(pairs);
        }
        tryMoreSram(m_present);
        if (needsPairs) {
            tryMoreSram(*edited);
        }
        if (!m_present.result.fits()) {
            tryLargestInput(needsPairs ? *edited : m_present);
        }
        return sofar();
    }

private:
    [[nodiscard]] Advice sofar() const { return {m_present, ranked(m_present.result, m_tried)}; }

    /// Nothing if the change does not apply to the model.
    [[nodiscard]] std::optional<Option> assess(const Candidate& candidate) const
    {
        const Result<Assessment> result = m_compiler.assess(candidate.settings, m_task);
        return result ? std::optional(Option{candidate, *result}) : std::nullopt;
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

    std::vector<std::optional<Option>> tryAll(const std::vector<Candidate>& candidates)
    {
        std::vector<std::optional<Option>> results(candidates.size());
        parallelFor(static_cast<int>(candidates.size()), [&](int i) { results[i] = assess(candidates[i]); });
        for (const std::optional<Option>& option : results) {
            keep(option);
        }
        publish();
        return results;
    }

    [[nodiscard]] bool isEnoughAlone(const Change& change) const
    {
        return std::ranges::any_of(m_tried, [&](const Option& option) {
            return option.changes.size() == 1 && option.changes[0].title == change.title && isShippable(option.result);
        });
    }

    void tryMoreSram(const Option& base)
    {
        const auto tryRoomFor = [&](const FirmwareNeeds& room) {
            const std::optional<Option> roomy = assess(withRoomFor(base, room));
            // Ask for no more than the schedule that was taken needs.
            const bool isWorthIt = roomy && isWorthSram(roomy->result, base.result);
            if (isWorthIt) {
                keep(assess(withRoomFor(base, roomy->result.needs)));
                publish();
            }
            return isWorthIt;
        };
        for (const double factor : sramFactors) {
            FirmwareNeeds room = base.result.needs;
            room.limitedBytes = static_cast<Bytes>(factor * static_cast<double>(room.limitedBytes));
            room.sramBytes = static_cast<Bytes>(factor * static_cast<double>(room.sramBytes));
            if (tryRoomFor(room)) {
                return;
            }
        }
        if (!base.result.fits()) {
            constexpr Bytes plenty = Bytes{1} << 31;
            tryRoomFor({.limitedBytes = plenty, .sramBytes = plenty});
        }
    }

    void tryLargestInput(const Candidate& base)
    {
        const std::vector<Candidate> sizes = withSmallerInputs(base, *m_compilation.model);
        std::optional<Option> largest;
        for (std::size_t low = 0, high = sizes.size(); low < high;) {
            const std::size_t middle = (low + high) / 2;
            const std::optional<Option> option = assess(sizes[middle]);
            if (option && option->result.fits()) {
                largest = option;
            }
            // A size that the shapes refuse is most likely too small for some window.
            if (!option || option->result.fits()) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        keep(largest);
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
