#pragma once

#include "model/model.h"

namespace weir::reference {

/// Works out again, from the model's inputs, every shape that the file leaves open. A converter writes 1 for each open
/// size, and TFLite Micro believes it:
///
///     1x32x4 (batch open) -> SPACE_TO_BATCH_ND -> stated 1x18x4, and really 2x18x4
///
/// An open batch is the size that the input states. The arithmetic on shapes that such models carry is run on the way.
/// A tensor whose shape cannot be known keeps the stated one, and says why. The model must have passed
/// validateWiring().
void resolveShapes(Model& model);

} // namespace weir::reference
