#pragma once

#include "base/task.h"
#include "compiler/compilation.h"
#include "settings/configuration.h"
#include "settings/constraints.h"

namespace weir {
class Compiler;
}

/// What other settings would give: each pin lifted, and other memory modes. Each answer takes a search of its own.
namespace weir::report {

/// Null if it is met.
[[nodiscard]] const UnmetPin* findUnmet(const Compilation& compilation, const Constraint& constraint);

/// What a constraint adds, against the schedule that the same limit, budgets and strategy would take without it.
struct ConstraintCost {
    Bytes sramBytes = 0;
    Cycles cycles = 0;
    Bytes leastSramBytes = 0; ///< Added to the smallest schedule.
    double cpuSeconds = 0;    ///< Rough, and of the operators whose time is known.
    bool preventsFitting = false;
};

/// `unconstrained` is for the compilation's settings without the constraint.
[[nodiscard]] ConstraintCost costAgainst(const Compilation& compilation, const Assessment& unconstrained);

/// `settings` with one memory mode of each other kind that its system allows. `choice` names the `.ini` files.
[[nodiscard]] std::vector<Settings> inOtherModes(const TargetChoice& choice, const Settings& settings);

struct ModeFit {
    Target target;
    Bytes leastSramBytes = 0; ///< In SRAM Only mode, with the constants and commands.
    bool fits = false;        ///< Within the compilation's limit and budgets.
};

/// `assessment` is for the compilation's settings on `target`.
[[nodiscard]] ModeFit fitOn(const Compilation& compilation, const Target& target, const Assessment& assessment);

struct Alternatives {
    std::vector<std::pair<Constraint, std::optional<ConstraintCost>>> costs; ///< An unmet pin has none.
    std::vector<ModeFit> otherModes;                                         ///< Only if the model does not fit.
};

/// Makes all the searches, with a compiler of the compilation's model.
[[nodiscard]] Alternatives findAlternatives(const Compilation& compilation, const TargetChoice& choice,
                                            Compiler& compiler, const Task& task = {});

/// A phrase: "It would fit in Dedicated SRAM mode", or that no other mode fits.
[[nodiscard]] std::string otherModesPhrase(const std::vector<ModeFit>& modes);

} // namespace weir::report
