#pragma once

#include "analyse/analysis.h"
#include "cpu/runtime.h"
#include "graph/outcome.h"
#include "settings/settings.h"
#include "verify/checker.h"

namespace weir {

/// A real schedule that no other beats on both SRAM and cycles. Compiling with `sramBytes` as the limit, for
/// Performance, gives it.
struct FrontierPoint {
    Bytes sramBytes = 0; ///< What the limit applies to: the arena or, in Dedicated SRAM mode, the cache.
    Cycles cycles = 0;
    Bytes arenaBytes = 0;
    Bytes constantBytes = 0; ///< Region 0.
    Bytes streamBytes = 0;
    int cascades = 0;
};

/// A pin that the compilation could not honour.
struct UnmetPin {
    Pin pin;
    std::string reason;
};

/// All that the window and the command line show. Immutable once made.
struct Compilation {
    /// The model whose indices the rest uses: the source, or the compiled file itself if that is what was opened.
    std::shared_ptr<const Model> model;
    Settings settings;
    bool isInspection = false; ///< A compiled file was opened, so there are no outcomes and no frontier.

    IdVector<OperatorId, graph::Outcome> outcomes;
    std::vector<FrontierPoint> frontier; ///< Ever larger and faster. It does not depend on the limit or strategy.
    bool frontierIsWhole = true;         ///< Not after Compiler::compileOnce.
    int chosen = 0;
    bool fits = true; ///< If not, the rest describes the smallest schedule.
    std::vector<UnmetPin> unmetPins;
    std::vector<std::string> warnings;

    program::Program program;
    analyse::Analysis analysis;
    verify::Findings findings; ///< From `file`. A compilation of our own has no violations.
    SharedBlob file;           ///< The bytes to export.
    cpu::RuntimeNeeds runtime; ///< From `file`.

    /// What the limit applies to.
    [[nodiscard]] Bytes sramBytes() const
    {
        return settings.target.mode() == MemoryMode::DedicatedSram ? program.cacheBytes : program.arenaBytes;
    }
};

using SharedCompilation = std::shared_ptr<const Compilation>;

} // namespace weir
