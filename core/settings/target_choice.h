#pragma once

#include "settings/configuration.h"

/// Changes one part of a target, and keeps the rest usable.
namespace weir {

/// Without the user's files, a change of product takes that product's defaults.
[[nodiscard]] TargetChoice withAccelerator(TargetChoice choice, Accelerator accelerator);

/// The same, but keeps the memory mode where it can, so that "SRAM" means the same for both.
[[nodiscard]] TargetChoice withAcceleratorInSameMode(const TargetChoice& choice, Accelerator accelerator);

/// With another memory mode too, if that system cannot have the present one.
[[nodiscard]] TargetChoice withSystem(TargetChoice choice, const std::string& system);

/// One memory mode of each kind but `present` that the system allows.
[[nodiscard]] std::vector<TargetChoice> otherMemoryModes(const TargetChoice& choice, const Target& present);

/// The systems to offer: all but the built-in ones of other products.
[[nodiscard]] std::vector<std::string> systemsFor(const TargetChoice& choice);

/// What tells `target` from `other`, such as "U55-128, Deep_Embedded". Another product's system goes without saying.
[[nodiscard]] std::string labelBeside(const Target& target, const Target& other);

} // namespace weir
