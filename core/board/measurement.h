#pragma once

#include "board/change.h"
#include "board/log.h"
#include "compiler/compilation.h"

#include <filesystem>

/// What a board, or the virtual platform, says of one compilation. It never enters the search, and holds only for the
/// compilation that it was read for. Every text is plain.
namespace weir::board {

enum class Verdict {
    Passed,
    Failed,
    Incomplete, ///< Nothing failed, but the log does not show that all is well.
    TimedOnly,  ///< A trace holds no results.
};

/// "passed", "failed", "incomplete" or "timed-only".
[[nodiscard]] std::string_view nameOf(Verdict verdict);

struct Diagnosis {
    enum class Severity { Failure, Warning, Note };

    Severity severity = Severity::Note;
    std::string key; ///< A set-up check, a behaviour, "wrong-result", "incomplete" and so on.
    std::string finding;
    std::string remedy; ///< May be empty. It names weirc's flags in brackets.
    std::vector<analyse::LayerId> layers;
    std::optional<Change> change; ///< The remedy, if Weir can apply it.
};

/// "failure", "warning" or "note".
[[nodiscard]] std::string_view nameOf(Diagnosis::Severity severity);

struct ProbeResult {
    std::string name;
    std::string reading; ///< What Weir takes the NPU to do.
    JobResult result = JobResult::Skipped;
};

/// Some commands, with their measured time and the estimate of just the same work. A part runs alone on a board, so it
/// overlaps no other, and includes the loads that it starts for later ones: its estimate is not that of its layers.
struct TimedWork {
    std::string label;
    int fileOperator = 0;
    Range words;
    Range steps; ///< Of the analysis.
    std::vector<analyse::LayerId> layers;
    analyse::CascadeId cascade = none<analyse::CascadeId>; ///< If it is all within one.
    JobResult result = JobResult::Skipped;
    std::optional<double> seconds; ///< None if it did not finish, or the counter did not run.
    double estimatedSeconds = 0;
};

struct TimePair {
    double measured = 0;
    double estimated = 0;
};

/// A layer has a time of its own only if no other ran with it.
struct LayerTime {
    std::optional<TimePair> own;
    int part = -1; ///< The first that it has work in, if any.
};

struct FittedFigure {
    enum class Unit { Hertz, BytesPerSecond, Cycles };

    std::string name; ///< "Off-chip flash bandwidth"
    Unit unit = Unit::Cycles;
    double before = 0;
    double after = 0;
};

/// The sum of the estimates' distances from the measurements, over the sum of those.
struct ErrorChange {
    double before = 0;
    double after = 0;
};

struct Calibration {
    Target target;                     ///< With the fitted figures.
    std::vector<FittedFigure> figures; ///< All that were measured, changed or not.
    ErrorChange ofTransfers;
    std::optional<ErrorChange> ofRegions; ///< The model took no part in the fit, so these two test it.
    std::optional<ErrorChange> ofParts;
};

struct Measurement {
    bool isFromBoard = true;
    std::string exportHash; ///< Of the compilation.
    Verdict verdict = Verdict::Incomplete;
    std::string headline;
    std::vector<Diagnosis> diagnoses; ///< The gravest first.

    std::vector<ProbeResult> probes;
    BehaviourProfile profile; ///< What these probes show.

    std::optional<TimePair> total; ///< The NPU's alone, each region once. None unless all were timed.
    std::vector<TimedWork> regions;
    std::vector<TimedWork> parts;
    std::vector<TimedWork> transfers; ///< These have no place in the program.
    IdVector<analyse::LayerId, LayerTime> layers;

    std::optional<Calibration> calibration;

    /// Whether it says anything of the board itself, which holds for other exports too.
    [[nodiscard]] bool describesBoard() const { return calibration || profile != BehaviourProfile(); }
};

using SharedMeasurement = std::shared_ptr<const Measurement>;

/// Reads a board test's log or the virtual platform's trace. Fails if it is neither, or is of another export.
[[nodiscard]] Result<Measurement> measure(const Compilation& compilation, BlobView log);

/// Whether a file is meant as a log or a trace, by its name and its start. It may still be refused.
[[nodiscard]] bool isMeasurementFile(const std::filesystem::path& path);

/// Errors name the file.
[[nodiscard]] Result<Measurement> measureFile(const Compilation& compilation, const std::filesystem::path& path);

/// An earlier profile with what a later one says in its place.
[[nodiscard]] BehaviourProfile updatedProfile(BehaviourProfile earlier, const BehaviourProfile& later);

/// The name of the board that is saved in this file.
[[nodiscard]] std::string boardNameFor(const std::filesystem::path& path);

/// An `.ini` file with a board of this name: the profile, and a system with the fitted figures. Fails if the
/// measurement has neither.
[[nodiscard]] Result<std::string> measuredBoardText(const Compilation& compilation, const Measurement& measurement,
                                                    const std::string& name);

} // namespace weir::board
