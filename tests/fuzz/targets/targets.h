#pragma once

#include "base/blob.h"
#include "compiler/compilation.h"

#include <string_view>

/// Each target takes any bytes as far as Weir would. Refusing them is fine. Anything else that goes wrong is an
/// exception or a crash.
namespace weir::fuzz {

/// A source model, through to its export and reports. If it is small, the export must give the source's outputs.
void tryModel(BlobView input);

/// A compiled model, through to its analysis, reports and simulation. Its source may follow it, for comparison.
void tryCompiled(BlobView input);

/// A compressed weight stream. What it decodes to must survive our own encoder.
void tryWeights(BlobView input);

/// An `.ini` file. Each target that it describes must survive being written, and compile a small network.
void tryConfiguration(BlobView input);

/// A `.weir` file. It must survive being saved, and compile a small network.
void tryProject(BlobView input);

/// A `.npy` file, as data for tensors of several types. What is accepted must survive being written.
void tryArray(BlobView input);

/// A board test's log or the virtual platform's trace, as it is and with the checks of its lines made right, through to
/// its reports and a board that can be read again.
void tryLog(BlobView input);

/// What tryLog() takes a log to be of.
[[nodiscard]] const SharedCompilation& compilationOfLogs();

/// The target of that name: "model", "compiled", "weights", "ini", "project", "npy" or "log". Null if there is none.
using Trial = void (*)(BlobView);
[[nodiscard]] Trial trialNamed(std::string_view name);

/// A FlatBuffer may be followed by anything, so the last bytes of a model choose how tryModel() compiles it.
inline constexpr std::size_t settingsBytes = 4;
[[nodiscard]] Settings settingsFor(const Model& model, BlobView input);

} // namespace weir::fuzz
