#pragma once

#include "emit/emit.h"

/// How far a search must go for a limit and budgets.
namespace weir {

/// The part of the frontier in which a schedule that fits can lie.
[[nodiscard]] schedule::SearchBound boundFor(const Settings& settings);

[[nodiscard]] Settings withAnyCommands(Settings settings);

[[nodiscard]] bool spendsTimeOnFewCommands(const std::shared_ptr<const schedule::MeasuredSchedule>& point);

/// If the first schedule takes too much SRAM and thinner stripes may take less: the limit that they must meet.
[[nodiscard]] std::optional<Bytes> roomForThinnerStripes(const Model& model, const schedule::Frontier& frontier,
                                                         const Settings& settings, emit::Emitter& emitter,
                                                         const Task& task);

} // namespace weir
