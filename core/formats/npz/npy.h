#pragma once

#include "base/result.h"
#include "model/tensor.h"

namespace weir::npz {

/// The data for `tensor` from a file's content: its raw bytes, or a NumPy array of its shape and its type or floats.
[[nodiscard]] Result<Blob> parseTensorFile(const Tensor& tensor, BlobView content);

/// A `.npy` file that holds `bytes` in the type and shape of `tensor`; as plain bytes, if NumPy lacks the type.
[[nodiscard]] Blob npyOf(const Tensor& tensor, BlobView bytes);

} // namespace weir::npz
