#pragma once

#include "compiler/compiler.h"
#include "settings/configuration.h"

/// What would make a model fit, or fit better. Every figure comes from compiling with the change.
namespace weir::advise {

/// In order of how much each disrupts the user's work.
enum class ChangeKind {
    DropConstraint,
    IntegerIo,
    ChannelsLast,
    MemoryMode,
    Cut,
    OtherNpu, ///< The same chip's.
    MoreSram,
    Resize,
    LargerNpu,
    MuchMoreSram,
};

/// Its texts are plain, and may hold names from the model.
struct Change {
    ChangeKind kind = ChangeKind::DropConstraint;
    std::string title; ///< "Take and give integers"
    std::string asks;  ///< What the user must then do, in sentences.
};

/// Settings to try.
struct Candidate {
    TargetChoice target;
    Settings settings;
    std::vector<Change> changes;
};

struct Option : Candidate {
    Assessment result;
};

struct Advice {
    Option present;

    /// Those that meet the budgets come first, the least disruption leading, and then those that come nearest. Each is
    /// clearly better in some way than the present settings, and than each of its changes alone.
    std::vector<Option> options;
};

/// Called with the ranked list so far, whenever it has grown.
using AdviceListener = std::function<void(const Advice& sofar)>;

/// `present` is a compilation by `compiler`, for `target`. The result does not depend on the number of threads.
[[nodiscard]] Result<Advice> findAdvice(Compiler& compiler, const Compilation& present, const TargetChoice& target,
                                        const Task& task = {}, const AdviceListener& listener = {});

} // namespace weir::advise
