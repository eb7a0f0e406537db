#pragma once

#include "model/edits.h"
#include "model/model.h"
#include "settings/target.h"

#include <set>

namespace weir {

enum class Strategy {
    Size,        ///< The smallest schedule, and the fastest of that size.
    Balanced,    ///< The smallest within 2% of the fastest that fits.
    Performance, ///< The fastest that fits, and the smallest of that speed.
};

/// What the scheduler may do. Each can be switched off, and results stay correct.
enum class Technique {
    Cascades,        ///< Run several operations a few rows at a time, through rolling buffers.
    Forks,           ///< Let a cascade hold forks and joins.
    Overlay,         ///< Lay output over input that has been consumed.
    InPlace,         ///< Let an elementwise operation or a copy share its input's storage.
    BottomUp,        ///< Run stripes from the last row to the first.
    Pipelining,      ///< Issue a cascade's last operation first.
    Reordering,      ///< Choose the order of operations for memory.
    DenseLayout,     ///< Use NHWC where bricks would pad the depth.
    WidthStripes,    ///< Stripe networks of height 1 along their width.
    WeightBuffering, ///< Copy weights to SRAM before they are used.
    Prefetch,        ///< Start those copies during earlier layers, and keep weights that are used again.
    BlockOverlap,    ///< Use the largest safe BLOCKDEP.
    Chaining,        ///< Hand a result to the elementwise operation that reads it, without memory.
    FastWeights,     ///< Leave weights all but uncompressed where decoding them would hold up the MACs.
    FewCommands,     ///< Bound the operations and stripes of long attention.
    SharedShram,     ///< Retired, and without effect. It is only still parsed, since projects and scripts may name it.
};

enum class PinKind {
    EndCascade,   ///< No cascade continues past the operator.
    StripeHeight, ///< It makes `rows` output rows at a time.
    BufferWeights,
    DirectWeights,
    KeepOnCpu,
};

/// A user's constraint on one source operator.
struct Pin {
    PinKind kind = PinKind::EndCascade;
    OperatorId op = none<OperatorId>;
    int rows = 0;

    friend auto operator<=>(const Pin&, const Pin&) = default;
};

/// What the runtime and the driver expect of the file (docs/hardware/container.md). The defaults suit TFLite Micro.
struct Deployment {
    bool cop2 = false;
    /// Each NPU operator's inputs lie in region 3 and its outputs in region 4, outside the arena. This implies COP2.
    bool separateIo = false;
    Bytes tensorAlignment = alignment; ///< Of the offset of every tensor that the CPU can see. A power of two.

    [[nodiscard]] bool usesCop2() const { return cop2 || separateIo; }

    friend bool operator==(const Deployment&, const Deployment&) = default;
};

/// The settings of the search that name no file and no operator, so that a project holds them as they are.
struct SearchOptions {
    bool conservative = false; ///< Use only behaviour that Vela's own streams show.
    std::set<Technique> disabled;
    std::set<OpCode> ignoredOps; ///< Operator types that stay on the CPU.
    Deployment deployment;
    ModelEdits edits;
    Behaviours avoided;

    [[nodiscard]] bool allows(Technique technique) const { return !disabled.contains(technique); }

    /// What the board refutes counts only once searchKeyOf() has added it.
    [[nodiscard]] bool avoids(Behaviour behaviour) const { return Avoidance::covers(conservative, avoided, behaviour); }

    friend bool operator==(const SearchOptions&, const SearchOptions&) = default;
};

/// All that decides which schedules there are, besides the model.
struct SearchSettings : SearchOptions {
    Target target;
    std::vector<Pin> pins;

    friend bool operator==(const SearchSettings&, const SearchSettings&) = default;
};

/// What picks one of those schedules. A change to it needs no new search.
struct Choice {
    Strategy strategy = Strategy::Performance;
    std::optional<Bytes> limit; ///< Overrides the memory mode's `arena_cache_size`.
    Budgets budgets;            ///< Each overrides the board's.
    CpuChoice cpu;
    std::optional<Bytes> runtimeAllowance; ///< What the arena has beyond the plan, in place of what is worked out.
    Behaviours confirmed;                  ///< Besides the board's. They only silence warnings.

    friend bool operator==(const Choice&, const Choice&) = default;
};

/// All that decides a compilation, besides the model. A new setting is a field of SearchOptions or of Choice, and a row
/// of settingTable().
struct Settings : SearchSettings, Choice {
    Settings() = default;
    Settings(Target onTarget, Strategy withStrategy = Strategy::Performance, std::optional<Bytes> withLimit = {})
        : SearchSettings{.target = std::move(onTarget)}, Choice{withStrategy, withLimit}
    {
    }

    /// The limit on the arena or, in Dedicated SRAM mode, on the cache.
    [[nodiscard]] std::optional<Bytes> effectiveLimit() const { return limit ? limit : target.arenaCacheSize; }

    [[nodiscard]] Budgets effectiveBudgets() const;

    /// The board's, with what these settings avoid and confirm. Nothing is both.
    [[nodiscard]] BehaviourProfile effectiveProfile() const;

    /// Without a board or a choice, a Cortex-M55 at the NPU's clock.
    [[nodiscard]] CpuSpec effectiveCpu() const;

    friend bool operator==(const Settings&, const Settings&) = default;
};

/// The key of a search: settings with equal keys have one frontier. It leaves out the Choice, the board, the memory
/// mode's own limit, and the payload's format, which only wraps the result.
[[nodiscard]] inline SearchSettings searchKeyOf(SearchSettings settings)
{
    settings.target.arenaCacheSize.reset();
    settings.target.board.reset();
    settings.avoided.merge(settings.target.profile.refuted);
    settings.target.profile = {};
    settings.deployment.cop2 = false;
    return settings;
}

} // namespace weir
