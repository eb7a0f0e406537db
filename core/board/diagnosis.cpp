#include "board/diagnosis.h"

#include "base/text.h"
#include "board/board_test.h"
#include "board/parts.h"
#include "board/set_up.h"
#include "compiler/behaviour_uses.h"
#include "settings/names.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace weir::board {
namespace {

using Severity = Diagnosis::Severity;

std::string_view failurePhrase(JobResult result)
{
    return result == JobResult::Hang    ? "hung the NPU"
           : result == JobResult::Fault ? "made the NPU report a fault"
           : result == JobResult::Wrong ? "gave another result than the simulator's"
                                        : "was refused by the driver";
}

bool hasGoneWrong(const TimedWork& work)
{
    return isFailure(work.result) || work.result == JobResult::Refused;
}

/// Such a name covers many settings, and its probe tries one.
bool coversSeveralSettings(Behaviour behaviour)
{
    return nameOf(behaviour).starts_with("untested-");
}

class Diagnoser {
public:
    Diagnoser(const Compilation& compilation, const BoardRun& run, Measurement& measurement)
        : m_compilation(compilation), m_run(run), m_measurement(measurement),
          m_probes(probesOf(compilation.program.accelerator))
    {
    }

    void run()
    {
        m_measurement.diagnoses = diagnoseSetUp(m_compilation, m_run);
        noteHeadline("The board is not set up for this export");
        judgeProbes();
        noteHeadline(m_culprits.empty() ? "The NPU fails the simplest kernels"
                                        : "The export relies on behaviour that this NPU does not have");
        for (const TimedWork& region : m_measurement.regions) {
            judgeRegion(region);
        }
        noteHeadline("The model goes wrong on the board");
        const bool isShown = judgeCompleteness();
        if (!m_measurement.headline.empty()) {
            m_measurement.verdict = Verdict::Failed;
        } else if (!isShown) {
            m_measurement.verdict = Verdict::Incomplete;
            m_measurement.headline = "Nothing failed, but the log does not show everything";
        } else {
            m_measurement.verdict = Verdict::Passed;
            m_measurement.headline = m_measurement.regions.empty()
                                         ? "The board is set up rightly, and none of the model runs on its NPU"
                                         : "The NPU gives the simulator's results for this export";
        }
        std::ranges::stable_sort(m_measurement.diagnoses, {}, &Diagnosis::severity);
    }

private:
    void add(Diagnosis diagnosis) { m_measurement.diagnoses.push_back(std::move(diagnosis)); }

    /// The first kind of failure heads the verdict, since it may be the cause of the later ones.
    void noteHeadline(const char* headline)
    {
        if (m_measurement.headline.empty() &&
            std::ranges::count(m_measurement.diagnoses, Severity::Failure, &Diagnosis::severity) > 0) {
            m_measurement.headline = headline;
        }
    }

    [[nodiscard]] std::optional<JobResult> resultOfProbe(const std::string& name) const
    {
        const auto found = std::ranges::find(m_run.records, std::vector<std::string>{"probe", name}, &LogRecord::label);
        return found == m_run.records.end() ? std::nullopt : std::optional(found->result);
    }

    void judgeProbes()
    {
        const std::optional<JobResult> basics = resultOfProbe(m_probes.front().name());
        if (basics && isFailure(*basics)) {
            add({Severity::Failure, m_probes.front().name(),
                 fmt::format("A stream with nothing unconfirmed in it {}, so the other probes say nothing.",
                             failurePhrase(*basics)),
                 "Check the NPU's clock and supply, and that nothing else uses it or the arena. Then please report "
                 "it."});
        }
        for (const verify::Probe& probe : m_probes) {
            const std::optional<JobResult> result = resultOfProbe(probe.name());
            if (result) {
                m_measurement.probes.push_back({probe.name(), std::string(probe.reading), *result});
            }
            if (!result || !probe.behaviour || basics != JobResult::Ok) {
                continue;
            }
            const auto holds = [this](Behaviour other) { return resultOfProbe(nameOf(other)) == JobResult::Ok; };
            if (*result == JobResult::Ok && !coversSeveralSettings(*probe.behaviour)) {
                m_measurement.profile.confirmed.insert(*probe.behaviour);
            } else if (isFailure(*result) && std::ranges::all_of(probe.alsoUses, holds)) {
                noteRefuted(probe, *result);
            } else if (*result != JobResult::Ok && mayRelyOn(m_compilation, *probe.behaviour)) {
                add({Severity::Warning, probe.name(),
                     fmt::format("The export may rely on {0}, and its probe did not settle that.", probe.name()),
                     fmt::format("Compile with --avoid {}.", probe.name())});
            }
        }
    }

    void noteRefuted(const verify::Probe& probe, JobResult result)
    {
        const Behaviour behaviour = *probe.behaviour;
        m_measurement.profile.refuted.insert(behaviour);
        Diagnosis diagnosis = {Severity::Note, probe.name(),
                               fmt::format("The probe of {} {}, so this does not hold: {} ", probe.name(),
                                           failurePhrase(result), probe.reading)};
        const std::string remedy =
            fmt::format("Compile with --avoid {}, or for a board saved from this log.", probe.name());
        if (mayRelyOn(m_compilation, behaviour)) {
            m_culprits.push_back(probe.name());
            diagnosis.severity = Severity::Failure;
            diagnosis.finding += behavioursOf(m_compilation).contains(behaviour) ? "The export relies on it."
                                                                                 : "The export may rely on it.";
            diagnosis.remedy = remedy;
        } else if (searchKeyOf(m_compilation.settings).avoided.contains(behaviour)) {
            diagnosis.finding += "The export avoids it.";
        } else if (relianceOn(behaviour) == Reliance::OnInvalidInputs) {
            diagnosis.finding += "It matters only for inputs on which the source model has no result.";
        } else if (relianceOn(behaviour) == Reliance::Never) {
            diagnosis.finding += "Weir never relies on it.";
        } else {
            diagnosis.severity = Severity::Warning;
            diagnosis.finding += "This export does not rely on it, but another may.";
            diagnosis.remedy = remedy;
        }
        add(std::move(diagnosis));
    }

    [[nodiscard]] std::string remedyFor(const TimedWork* part) const
    {
        if (!m_culprits.empty()) {
            return fmt::format("Compile with --avoid {}, and run the test again.", fmt::join(m_culprits, ","));
        }
        if (m_compilation.isInspection) {
            return "Compile the source model with Weir, and run the test again.";
        }
        if (part == nullptr) {
            return "Try --disable block-overlap,prefetch, and please report it.";
        }
        if (part->layers.size() == 1) {
            return fmt::format("Try --conservative, or --pin keep-on-cpu:{}, and please report it.",
                               indexOf(part->layers.front()));
        }
        return "Try --conservative. With --disable cascades,chaining, the test finds the layer. Please report it.";
    }

    void judgeRegion(const TimedWork& region)
    {
        std::vector<const TimedWork*> parts;
        for (const TimedWork& part : m_measurement.parts) {
            if (part.fileOperator == region.fileOperator) {
                parts.push_back(&part);
            }
        }
        const auto first = std::ranges::find_if(parts, [](const TimedWork* part) { return hasGoneWrong(*part); });
        if (first != parts.end()) {
            const TimedWork& part = **first;
            const bool followsRightOne =
                first == parts.begin() ? part.words.begin == 0
                                       : first[-1]->result == JobResult::Ok && first[-1]->words.end == part.words.begin;
            add({Severity::Failure, "wrong-result",
                 fmt::format("In {}, the first part to go wrong is {}: it {}.{}", region.label, part.label,
                             failurePhrase(part.result),
                             followsRightOne ? "" : " The part before it was not compared."),
                 remedyFor(&part), part.layers});
        } else if (hasGoneWrong(region)) {
            const bool areAllThere = !parts.empty() && m_run.isWhole();
            add({Severity::Failure, "wrong-result",
                 fmt::format("{} {}.{}", region.label, failurePhrase(region.result),
                             areAllThere ? " No part of it goes wrong alone, so the fault is in how they overlap."
                                         : ""),
                 remedyFor(nullptr)});
        }
    }

    /// What the board would have run after the last line that there is.
    [[nodiscard]] std::string remedyForEarlyEnd() const
    {
        std::string remedy = "Save all of the terminal's output, up to the line 'WEIR end'.";
        if (m_run.records.empty() || m_run.records.back().label.back() == "constants-alignment") {
            return remedy + " If the board stopped there, see that ethosu_init() is called before the test.";
        }
        const std::vector<std::string>& last = m_run.records.back().label;
        const auto next =
            std::ranges::find_if(m_probes, [&](const verify::Probe& probe) { return !resultOfProbe(probe.name()); });
        if (next != m_probes.end() && last.front() == "probe") {
            remedy += fmt::format(" If the board stopped there, add \"{}\" to WEIR_SKIPPED_PROBES in the port file.",
                                  next->name());
        }
        return remedy;
    }

    /// Returns whether the log shows the whole model to be right.
    bool judgeCompleteness()
    {
        if (!m_run.printedRecords) {
            add({Severity::Warning, "incomplete",
                 fmt::format("The log is cut short, after {}.", counted(std::ssize(m_run.records), "result")),
                 remedyForEarlyEnd()});
        } else if (!m_run.isWhole()) {
            add({Severity::Warning, "incomplete",
                 fmt::format("The test printed {}, and the log has {} undamaged.",
                             counted(*m_run.printedRecords, "result"), m_run.records.size()),
                 "Run it again, at a lower baud rate if lines are lost."});
        }
        for (const TimedWork& region : m_measurement.regions) {
            if (region.result == JobResult::Ran) {
                add({Severity::Warning, "not-compared",
                     fmt::format("{} ran, but the simulator has no result for it on random data.", region.label),
                     "Check the model's outputs on the board with real data."});
            }
        }
        return m_run.isWhole() && resultOfProbe(m_probes.front().name()) == JobResult::Ok &&
               std::ranges::count(m_measurement.regions, JobResult::Ok, &TimedWork::result) ==
                   std::ranges::count_if(m_compilation.program.segments, isWorkingRegion);
    }

    const Compilation& m_compilation;
    const BoardRun& m_run;
    Measurement& m_measurement;
    std::vector<verify::Probe> m_probes; ///< The first relies on nothing unconfirmed.
    std::vector<std::string> m_culprits; ///< Refuted, and relied on.
};

} // namespace

void diagnose(const Compilation& compilation, const BoardRun& run, Measurement& measurement)
{
    Diagnoser(compilation, run, measurement).run();
}

} // namespace weir::board
