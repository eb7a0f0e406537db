#pragma once

#include "verify/probes/builder.h"

namespace weir::verify {

/// The probes that every family has, and then a family's own.
[[nodiscard]] std::vector<Probe> buildProbes(Accelerator accelerator, std::span<const ProbeRecipe> own);

/// For behaviour that the families have under different names.
void probeOutputInColumns(ProbeBuilder& probe);
void probeTruncation(ProbeBuilder& probe);

/// Waits for all but the last `unfinished` DMAs, and reads what the first of them brought.
void probePartialWait(ProbeBuilder& probe, int unfinished);

/// A DMA of all of one operand's bytes to another.
[[nodiscard]] program::Dma dmaBetween(const ProbeOperand& from, const ProbeOperand& to);

} // namespace weir::verify
