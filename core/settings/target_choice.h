#pragma once

#include "settings/configuration.h"

/// Changes one part of a target, and keeps the rest usable.
namespace weir {

/// The choice's own, or its board's. If the board cannot be read, the default.
[[nodiscard]] Accelerator acceleratorOf(const TargetChoice& choice);

/// The choice's board, from its files or the built-in ones.
[[nodiscard]] Result<BoardDescription> boardOf(const TargetChoice& choice);

/// That board as it is described, with only the files kept.
[[nodiscard]] TargetChoice withBoard(const TargetChoice& choice, const std::string& board);

/// The same accelerator in its default system or, if the files have no default, in the present one.
[[nodiscard]] TargetChoice withoutBoard(const TargetChoice& choice);

/// The same target, without naming what its board gives anyway.
[[nodiscard]] TargetChoice withoutBoardDefaults(TargetChoice choice);

/// Without the user's files, a change of product takes that product's defaults, and so leaves the board.
[[nodiscard]] TargetChoice withAccelerator(TargetChoice choice, Accelerator accelerator);

/// The same, but keeps the memory mode where it can, so that "SRAM" means the same for both.
[[nodiscard]] TargetChoice withAcceleratorInSameMode(const TargetChoice& choice, Accelerator accelerator);

/// With another memory mode too, if that system cannot have the present one. Overrides of the last system go.
[[nodiscard]] TargetChoice withSystem(TargetChoice choice, const std::string& system);

/// One memory mode of each kind but `present` that the system and the board allow.
[[nodiscard]] std::vector<TargetChoice> otherMemoryModes(const TargetChoice& choice, const Target& present);

/// The boards that stand for the other NPUs of the same chip.
[[nodiscard]] std::vector<BoardDescription> otherNpus(const TargetChoice& choice);

/// Says that a file for `compiledFor` does not run on the board that `choice` names, and on which it would.
[[nodiscard]] std::string wrongBoardPhrase(const TargetChoice& choice, Accelerator compiledFor);

/// The systems to offer: the board's, the present one, and all but the built-in ones of other products.
[[nodiscard]] std::vector<std::string> systemsFor(const TargetChoice& choice);

/// What tells `target` from `other`, such as "U55-128, Deep_Embedded". Another product's system goes without saying.
[[nodiscard]] std::string labelBeside(const Target& target, const Target& other);

} // namespace weir
