#include "board/diagnosis.h"

#include "base/text.h"
#include "board/board_test.h"
#include "board/parts.h"
#include "board/set_up.h"
#include "compiler/behaviour_uses.h"
#include "settings/names.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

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

/// `advice` and `flags` make its remedy.
Diagnosis withRemedy(Diagnosis diagnosis, std::string_view advice, std::string_view flags, Change change)
{
    diagnosis.remedy = fmt::format("{} ({}), and run the test again.", advice, flags);
    diagnosis.change = std::move(change);
    return diagnosis;
}

Diagnosis withAvoiding(Diagnosis diagnosis, const Behaviours& avoided)
{
    const std::vector<std::string> names = namesOf(avoided);
    return withRemedy(
        std::move(diagnosis), names.size() == 1 ? "Compile without it" : "Compile without all that is refuted",
        fmt::format("--avoid {}", fmt::join(names, ",")),
        {.title = names.size() == 1 ? "Avoid " + names.front() : fmt::format("Avoid all {}", names.size()),
         .avoided = avoided});
}

/// For a wrong result that no probe explains: the next thing to try, each of which narrows the cause down.
Diagnosis withNextTrial(Diagnosis diagnosis, const Compilation& compilation, const TimedWork* part)
{
    const Settings& settings = compilation.settings;
    const auto allowsAny = [&](const std::set<Technique>& techniques) {
        return std::ranges::any_of(techniques, [&](Technique technique) { return settings.allows(technique); });
    };
    const std::set<Technique> overlapping = {Technique::BlockOverlap, Technique::Prefetch};
    const std::set<Technique> joining = {Technique::Cascades, Technique::Chaining};
    if (part == nullptr && allowsAny(overlapping)) {
        diagnosis = withRemedy(std::move(diagnosis), "Let nothing overlap", "--disable block-overlap,prefetch",
                               {.title = "Disable overlap", .disabled = overlapping});
    } else if (!settings.conservative) {
        diagnosis = withRemedy(std::move(diagnosis), "Compile conservatively", "--conservative",
                               {.title = "Compile conservatively", .conservative = true});
    } else if (part != nullptr && part->layers.size() > 1 && allowsAny(joining)) {
        diagnosis = withRemedy(std::move(diagnosis), "To find the layer, run each alone", "--disable cascades,chaining",
                               {.title = "Run layers alone", .disabled = joining});
    } else if (part != nullptr && part->layers.size() == 1 && !compilation.isTosa()) {
        const int layer = indexOf(part->layers.front());
        diagnosis =
            withRemedy(std::move(diagnosis), "Keep that layer on the CPU", fmt::format("--pin keep-on-cpu:{}", layer),
                       {.title = "Keep it on the CPU", .pin = Pin{PinKind::KeepOnCpu, OperatorId{layer}}});
    }
    diagnosis.remedy += diagnosis.remedy.empty() ? "Please report it." : " Please report it.";
    return diagnosis;
}

/// Nothing if the stated system explains the transfers.
std::optional<Diagnosis> diagnosisOfSpeeds(const Measurement& measurement)
{
    // A figure may be fitted for a difference that is too small to speak of.
    constexpr double noticeable = 0.1;
    std::vector<std::string> differences;
    for (const FittedFigure& figure : measurement.calibration->figures) {
        if (const double ratio = figure.after / figure.before; figure.before > 0 && std::abs(ratio - 1) > noticeable) {
            differences.push_back(fmt::format("{} is {:.2f} times the stated figure.", figure.name, ratio));
        }
    }
    const double ratio = measurement.total ? measurement.total->measured / measurement.total->estimated : 1;
    const bool isOff = std::abs(ratio - 1) > noticeable;
    const std::string time = fmt::format("The NPU takes {:.2f} times its estimate.", ratio);
    if (differences.empty()) {
        return isOff ? std::optional(
                           Diagnosis{Severity::Note, "time", time + " The memories and the clock do not explain that."})
                     : std::nullopt;
    }
    if (isOff) {
        differences.insert(differences.begin(), time);
    }
    return Diagnosis{isOff ? Severity::Warning : Severity::Note, "calibration",
                     fmt::to_string(fmt::join(differences, " ")),
                     "Save the fitted figures as a board (--save-board FILE.ini), and the search tunes for them."};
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
        noteHeadline(m_reliesOnRefuted ? "The export relies on behaviour that this NPU does not have"
                                       : "The NPU fails the simplest kernels");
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
        if (const auto speeds = m_measurement.calibration ? diagnosisOfSpeeds(m_measurement) : std::nullopt) {
            add(*speeds);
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
        std::vector<std::pair<const verify::Probe*, JobResult>> failed;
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
                m_measurement.profile.refuted.insert(*probe.behaviour);
                failed.emplace_back(&probe, *result);
            } else if (*result != JobResult::Ok && mayRelyOn(m_compilation, *probe.behaviour)) {
                add(withAvoiding(
                    {Severity::Warning, probe.name(),
                     fmt::format("The export may rely on {}, and its probe did not settle that.", probe.name())},
                    {*probe.behaviour}));
            }
        }
        for (const auto& [probe, result] : failed) {
            noteRefuted(*probe, result);
        }
    }

    /// One remedy takes in them all, since doing without one may bring another into use.
    [[nodiscard]] Behaviours stillToAvoid() const
    {
        Behaviours behaviours = m_measurement.profile.refuted;
        const Behaviours avoided = m_compilation.settings.effectiveProfile().refuted;
        std::erase_if(behaviours, [&](Behaviour behaviour) {
            return !mayRelyOn(m_compilation, behaviour) &&
                   (avoided.contains(behaviour) || relianceOn(behaviour) >= Reliance::OnInvalidInputs);
        });
        return behaviours;
    }

    void noteRefuted(const verify::Probe& probe, JobResult result)
    {
        const Behaviour behaviour = *probe.behaviour;
        Diagnosis diagnosis = {Severity::Note, probe.name(),
                               fmt::format("The probe of {} {}, so this does not hold: {} ", probe.name(),
                                           failurePhrase(result), probe.reading)};
        if (mayRelyOn(m_compilation, behaviour)) {
            m_reliesOnRefuted = true;
            diagnosis.severity = Severity::Failure;
            diagnosis.finding += behavioursOf(m_compilation).contains(behaviour) ? "The export relies on it."
                                                                                 : "The export may rely on it.";
        } else if (m_compilation.settings.effectiveProfile().refuted.contains(behaviour)) {
            diagnosis.finding += "The export avoids it.";
        } else if (relianceOn(behaviour) == Reliance::OnInvalidInputs) {
            diagnosis.finding += "It matters only for inputs on which the source model has no result.";
        } else if (relianceOn(behaviour) == Reliance::Never) {
            diagnosis.finding += "Weir never relies on it.";
        } else {
            diagnosis.severity = Severity::Warning;
            diagnosis.finding += "This export does not rely on it, but another may.";
        }
        add(diagnosis.severity == Severity::Note ? diagnosis : withAvoiding(diagnosis, stillToAvoid()));
    }

    /// `part` is null if only the whole region goes wrong.
    void addWrongResult(std::string finding, const TimedWork* part)
    {
        Diagnosis diagnosis = {Severity::Failure, "wrong-result", std::move(finding)};
        diagnosis.layers = part != nullptr ? part->layers : std::vector<analyse::LayerId>();
        if (m_reliesOnRefuted || isFailure(resultOfProbe(m_probes.front().name()).value_or(JobResult::Ok))) {
            diagnosis.remedy = "The failure above is the likely cause, so mend that first.";
        } else if (m_compilation.isInspection) {
            diagnosis.remedy = "Compile the source model with Weir, and run the test again.";
        } else {
            diagnosis = withNextTrial(std::move(diagnosis), m_compilation, part);
        }
        add(std::move(diagnosis));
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
            addWrongResult(fmt::format("In {}, the first part to go wrong is {}: it {}.{}", region.label, part.label,
                                       failurePhrase(part.result),
                                       followsRightOne ? "" : " The part before it was not compared."),
                           &part);
        } else if (hasGoneWrong(region)) {
            const bool areAllThere = !parts.empty() && m_run.isWhole();
            addWrongResult(
                fmt::format("{} {}.{}", region.label, failurePhrase(region.result),
                            areAllThere ? " No part of it goes wrong alone, so the fault is in how they overlap." : ""),
                nullptr);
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
    bool m_reliesOnRefuted = false;
};

} // namespace

void diagnose(const Compilation& compilation, const BoardRun& run, Measurement& measurement)
{
    Diagnoser(compilation, run, measurement).run();
}

} // namespace weir::board
