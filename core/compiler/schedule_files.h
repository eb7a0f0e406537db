#pragma once

#include "base/task.h"
#include "compiler/budgets.h"
#include "emit/emit.h"

namespace weir {

/// A schedule as it would be exported. It has not been checked.
struct ScheduleFile {
    program::Program program;
    SharedBlob bytes;
    cpu::RuntimeNeeds runtime;
    FirmwareNeeds needs;
};

/// Writes the files of a frontier's schedules as they are asked for, and keeps the last. All that it is given must
/// outlive it. A schedule that no file can hold is refused as require() does.
class ScheduleFiles {
public:
    ScheduleFiles(const Model& model, const schedule::Frontier& frontier, const Settings& settings,
                  emit::Emitter& emitter, const Task& task)
        : m_model(model), m_frontier(frontier), m_settings(settings), m_emitter(emitter), m_task(task)
    {
    }

    /// The point that the strategy, the limit and the budgets take.
    [[nodiscard]] int choose();

    [[nodiscard]] FirmwareNeeds needsOf(int point);
    [[nodiscard]] ScheduleFile take(int point);

private:
    [[nodiscard]] ScheduleFile write(int point) const;

    const Model& m_model;
    const schedule::Frontier& m_frontier;
    const Settings& m_settings;
    emit::Emitter& m_emitter;
    const Task& m_task;
    std::map<int, FirmwareNeeds> m_needs;
    std::optional<std::pair<int, ScheduleFile>> m_last;
};

} // namespace weir
