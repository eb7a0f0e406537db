#pragma once

#include "base/result.h"
#include "model/edit_record.h"

/// Changes to a model's ends (docs/firmware.md). They keep every index: an operator that goes is marked as dropped.
namespace weir::edit {

/// Cuts, resizes, and then drops the transposes and conversions at the ends that are left. The result's `edits` says
/// how it relates to `source`. An edit that does not apply is an error, which names its flag.
[[nodiscard]] Result<Model> applyEdits(const std::shared_ptr<const Model>& source, const ModelEdits& edits);

/// Whether the cut holds all that the operator makes.
[[nodiscard]] bool endsAt(const Model& source, const ModelEdits& edits, OperatorId op);

/// With what the operator makes added to the cut, in place of any tensors that follow from it.
[[nodiscard]] ModelEdits withEndAt(const Model& source, ModelEdits edits, OperatorId op);
[[nodiscard]] ModelEdits withoutEndAt(const Model& source, ModelEdits edits, OperatorId op);

} // namespace weir::edit
