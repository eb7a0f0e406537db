#pragma once

#include "analyse/analysis.h"
#include "compiler/budgets.h"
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
    /// Of a first point that spares commands: about the least SRAM with thinner stripes, which a lower limit tries.
    std::optional<Bytes> bytesWithThinnerStripes;
    double slowdownForFewCommands = 1; ///< About the factor on its time, against any number of stripes.
};

/// A pin that the compilation could not honour.
struct UnmetPin {
    Pin pin;
    std::string reason;
};

/// How a compiled file's commands were tied to the layers of its source.
struct SourceMatch {
    std::shared_ptr<const Model> source;
    /// An extra layer, after the source's, with every command that could not be tied. None if all were.
    analyse::LayerId unmatched = none<analyse::LayerId>;
    std::vector<analyse::LayerId> unmatchedLayers;  ///< Those whose commands, if they have any, are among them.
    std::vector<analyse::LayerId> incompleteLayers; ///< Those that have commands, and may have more among them.
    double tiedShare = 1;                           ///< Of the NPU's cycles.
};

/// All that the window and the command line show. Immutable once made.
struct Compilation {
    /// The model whose indices the rest uses: the source with its edits, or the compiled file if that was opened.
    /// With a `match`, it is the source with the file's own ends and CPU operators (match/renumber.h).
    std::shared_ptr<const Model> model;
    Settings settings;
    bool isInspection = false;        ///< A compiled file was opened, so there are no outcomes and no frontier.
    std::optional<SourceMatch> match; ///< For a compiled file that was given its source.

    IdVector<OperatorId, graph::Outcome> outcomes;
    std::vector<FrontierPoint> frontier; ///< Ever larger and faster. A limit may add points, but changes none.
    bool frontierIsWhole = true;         ///< Not after Compiler::compileOnce.
    int chosen = 0;
    bool fits = true; ///< The limit and every budget. If not, the rest describes the schedule that comes nearest.
    std::vector<Shortfall> shortfalls;
    std::vector<UnmetPin> unmetPins;
    std::vector<std::string> warnings;

    program::Program program;
    analyse::Analysis analysis;
    verify::Findings findings; ///< From `file`. A compilation of our own has no violations.
    SharedBlob file;           ///< The bytes to export.
    cpu::RuntimeNeeds runtime; ///< From `file`.
    FirmwareNeeds needs;

    /// Of the frontier's first schedule, which shows what sets the least SRAM. Null if that is the chosen one, or if
    /// the frontier is not whole.
    std::shared_ptr<const analyse::Analysis> smallest;

    /// Whether layer n is operator n of a source model.
    [[nodiscard]] bool hasSourceLayers() const { return !isInspection || match; }

    /// Whether the figures about TFLite Micro's arena and kernels hold.
    [[nodiscard]] bool isForTfliteMicro() const { return !program.separateIo && !isForExecuTorch(); }
    [[nodiscard]] bool isForExecuTorch() const { return model->dialect != Dialect::Tflite; }
    [[nodiscard]] bool isTosa() const { return model->dialect == Dialect::Tosa; }
    [[nodiscard]] bool isPte() const { return model->dialect == Dialect::ExecuTorch; }

    /// What the limit applies to.
    [[nodiscard]] Bytes sramBytes() const { return needs.limitedBytes; }

    /// Null if it is unknown.
    [[nodiscard]] const analyse::Analysis* smallestSchedule() const { return chosen == 0 ? &analysis : smallest.get(); }

    [[nodiscard]] bool exceeds(Resource resource) const
    {
        return std::ranges::any_of(shortfalls, [&](const Shortfall& one) { return one.resource == resource; });
    }
};

/// What a compilation would need, without the compilation.
struct Assessment {
    FirmwareNeeds needs;
    std::vector<Shortfall> shortfalls;
    Bytes modelBytes = 0;         ///< Constants and commands, as in analyse::Totals::flashBytes.
    FirmwareNeeds smallest;       ///< Of the frontier's first schedule.
    Bytes smallestModelBytes = 0; ///< Its NPU constants and commands.
    int missingKernels = 0;       ///< Operators that TFLite Micro cannot run.

    [[nodiscard]] bool fits() const { return shortfalls.empty(); }
};

using SharedCompilation = std::shared_ptr<const Compilation>;

} // namespace weir
