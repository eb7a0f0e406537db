#pragma once

#include "edit/image_input.h"

namespace weir::edit {

/// Gives the images another height and width, and works out every shape again. Refuses as require() does, naming the
/// first operator that holds the model to its old size.
void resizeModel(Model& model, const ImageInputs& images, ImageSize size);

} // namespace weir::edit
