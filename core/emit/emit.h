#pragma once

#include "base/result.h"
#include "emit/constants.h"
#include "program/program.h"
#include "schedule/frontier.h"

#include <mutex>

namespace weir::emit {

/// The whole program of a schedule, with its words, constants and notes.
[[nodiscard]] program::Program emitProgram(const schedule::Schedule& schedule);

/// What that program would cost, without gathering its constants.
[[nodiscard]] schedule::ProgramCost measureSchedule(const schedule::Schedule& schedule);

/// As much of a program as it takes to time it.
struct Streams {
    program::Program program;
    ConstantParts constants;
};

/// Does the same as those two, but keeps the streams of the last long schedule that it measured, since that is mostly
/// the one to be exported. Thread-safe.
class Emitter {
public:
    [[nodiscard]] schedule::ProgramCost measure(const schedule::Schedule& schedule);

    /// Of a schedule that this emitter measured.
    [[nodiscard]] program::Program programOf(const schedule::MeasuredSchedule& measured);

private:
    /// Nothing is kept afterwards, whether or not they are the ones.
    std::optional<Streams> take(std::int64_t serial);

    std::mutex m_mutex;
    std::optional<Streams> m_last;
    std::int64_t m_serial = 0; ///< Of those.
};

/// The compiled `.tflite` for a program made from `graph`.
[[nodiscard]] Result<Blob> writeProgram(const Model& source, const graph::Graph& graph, const program::Program& program,
                                        bool cop2 = false);

} // namespace weir::emit
