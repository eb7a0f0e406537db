#pragma once

#include "base/result.h"
#include "model/edits.h"
#include "model/model.h"

#include <map>

namespace weir::edit {

/// The inputs that `--resize-input` applies to: those of four axes, with more than one pixel.
struct ImageInputs {
    ImageSize size;                       ///< Which all of them share.
    std::map<TensorId, int> heightAxisOf; ///< 1, or 2 where the channels come first. The width follows.
};

/// Fails if there is none, or if their sizes differ.
[[nodiscard]] Result<ImageInputs> imageInputsOf(const Model& model);

} // namespace weir::edit
