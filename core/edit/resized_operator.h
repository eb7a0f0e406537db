#pragma once

#include "model/model.h"

namespace weir::edit {

/// Makes one operator suit the new shapes of its inputs, and gives its outputs theirs. `before` is the model at its old
/// size. A size that the operator holds as a constant is changed only where its meaning is plain:
///
///     RESHAPE    1x8x8x14 to 1x128x7      keeps the height and width within one axis
///     RESIZE     8x8 to 16x16             scales by a whole factor
///     POOL       8x8 with an 8x8 window   is global
///     SLICE      every other row of 8     runs through the whole axis
///
/// Otherwise it refuses as require() does.
void resizeOperator(Model& model, const Model& before, OperatorId id);

} // namespace weir::edit
