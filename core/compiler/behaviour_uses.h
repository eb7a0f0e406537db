#pragma once

#include "compiler/compilation.h"

namespace weir {

/// The behaviour that a compilation's commands are seen to rely on, whether or not a board has confirmed it.
[[nodiscard]] Behaviours behavioursOf(const Compilation& compilation);

/// Those of them that its board refutes or its settings avoid. Only a file that was opened can have any.
[[nodiscard]] Behaviours refutedBehavioursOf(const Compilation& compilation);

/// Whether it relies on one, or may: some leave no trace in the commands, and count unless they were avoided.
[[nodiscard]] bool mayRelyOn(const Compilation& compilation, Behaviour behaviour);

} // namespace weir
