#pragma once

#include "program/command.h"

/// A simulation's time is estimated from sizes, so that whether a file is refused does not depend on the machine.
namespace weir::verify {

/// In the time of one multiplication of a convolution. It is about a minute.
inline constexpr double mostSimulationWork = 1e12;

struct SimulationWork {
    double work = 0;
    double elements = 0; ///< That a kernel reads and writes.
    double weights = 0;
};

/// For a command that is executable.
[[nodiscard]] SimulationWork simulationWorkOf(const program::Action& action);

} // namespace weir::verify
