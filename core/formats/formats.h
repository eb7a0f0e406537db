#pragma once

#include "formats/package.h"

/// Files to Models and Packages, and back, in whichever format they are. Errors do not name the file: the caller knows
/// it.
namespace weir::formats {

/// Reads and validates a source or compiled model.
[[nodiscard]] Result<Model> readModel(SharedBlob file);

/// The same, but a buffer whose bytes equal `known` is not copied: its tensors share `known`.
[[nodiscard]] Result<Model> readModelSharing(SharedBlob file, SharedBlob known);

/// Whether it holds command streams, or is an ExecuTorch program.
[[nodiscard]] bool isCompiled(const Model& model);

/// The steps and plan of a compiled model, ours or Vela's. Step i is operator i. Regions have their stated sizes: only
/// the commands tell a placeholder from a region that is really so small, as npu::readProgram() does.
[[nodiscard]] Result<Package> readPackage(const Model& compiled);

/// The compiled file, always a .tflite, for `source`, which was read from a file. Tensors that no step or interface
/// names are left out. An empty region is written with `placeholderBytes`.
[[nodiscard]] Result<Blob> writePackage(const Model& source, const Package& package);

} // namespace weir::formats
