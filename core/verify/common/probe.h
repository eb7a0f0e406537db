#pragma once

#include "base/blob.h"
#include "base/units.h"
#include "settings/behaviours.h"

#include <optional>

namespace weir::verify {

/// No probe needs more.
inline constexpr Bytes probeArenaBytes = 8192;

/// A tiny stream whose result shows whether an NPU has one behaviour (docs/board-test.md). It takes any bytes in the
/// arena for its inputs, and leaves none there undefined.
struct Probe {
    std::optional<Behaviour> behaviour; ///< None for the one that relies on nothing unconfirmed.
    std::string_view reading;           ///< What Weir takes the NPU to do, as a sentence.
    Behaviours alsoUses;                ///< If one of these is refuted, its failure says nothing.
    std::vector<std::uint32_t> words;
    Blob constants;
    Bytes arenaBytes = 0;

    [[nodiscard]] std::string name() const { return behaviour ? nameOf(*behaviour) : "basics"; }
};

} // namespace weir::verify
