#pragma once

#include "base/result.h"
#include "model/model.h"

/// Data for a model's inputs: made up, or read from the user's files.
namespace weir::verify {

/// The raw bytes of each of a model's inputs, in their order.
using InputSet = std::vector<Blob>;

/// The same values for the same seed on every machine. They fill each input's range, except that indices stay valid.
/// Fails if the inputs are too large to simulate.
[[nodiscard]] Result<InputSet> randomInputs(const Model& model, std::uint64_t seed);

/// Fails unless there are data of the right size for each input.
[[nodiscard]] Result<> checkInputs(const Model& model, const InputSet& inputs);

/// Reads one `.bin` or `.npy` file for each input, in their order. Errors name the file and the input.
[[nodiscard]] Result<InputSet> readInputs(const Model& model, const std::vector<std::string>& paths);

} // namespace weir::verify
