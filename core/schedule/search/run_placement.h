#pragma once

#include "schedule/search/preallocation.h"
#include "schedule/variants/encodings.h"
#include "schedule/variants/placed_run.h"
#include "schedule/variants/run_table.h"

namespace weir::schedule {

/// Gives addresses to the buffers of one run after another, below one limit.
class RunPlacer {
public:
    RunPlacer(const RunTable& runs, const Encodings& encodings, const Preallocation& preallocation, Bytes limit,
              const Task& task)
        : m_runs(runs), m_workload(runs.workload()), m_encodings(encodings), m_preallocation(preallocation),
          m_limit(limit), m_task(task)
    {
    }

    /// State goes at the bottom for good. Of the inputs, the one that is needed longest goes nearest the end.
    [[nodiscard]] std::optional<Residents> stackInputs(allocate::End end) const;

    /// The end of the memory with less that dies before the run's results, and would leave a hole under them.
    [[nodiscard]] allocate::End endFor(const Run& run, const Residents& before) const;

    /// Fills in the addresses and residents of a run whose variant is chosen, with its results towards that end.
    /// False if they do not fit.
    [[nodiscard]] bool place(PlacedRun& placed, const Residents& before, allocate::End end);

    /// Whether so many bytes together are free of tensors throughout two successive runs.
    [[nodiscard]] bool leavesRoom(const PlacedRun& first, const PlacedRun& second, Bytes bytes) const;

private:
    void poseProblem(allocate::PlacementProblem& problem, const PlacedRun& placed, const Residents& before) const;
    void keepApartLater(allocate::PlacementProblem& problem, const Run& run, int buffer, const Residents& before) const;
    void addNewBuffer(allocate::PlacementProblem& problem, const Run& run, int buffer) const;

    const RunTable& m_runs;
    const Workload& m_workload;
    const Encodings& m_encodings;
    const Preallocation& m_preallocation;
    Bytes m_limit;
    const Task& m_task;
    allocate::PlacementProblem m_problem; ///< Kept for its memory: a search poses thousands.
};

} // namespace weir::schedule
