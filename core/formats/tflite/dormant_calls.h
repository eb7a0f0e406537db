#pragma once

#include "formats/tflite/file_builder.h"
#include "model/model.h"

/// TFLite Micro crashes as it loads a file if a subgraph that the first never calls wants a work buffer, and an
/// `ethos-u` operator does. So an export with further signatures calls them, from a branch that is never taken:
///
///     first subgraph:  ..., IF (false) never_run, else nothing
///     never_run:       IF (false) signature, else the same; for each signature
///
/// That IF and its condition come last in the first subgraph, and the two subgraphs last in the file. A Model is read
/// without them.
namespace weir::tflite {

/// An IF whose first input is its condition.
[[nodiscard]] Offset<wire::Operator> writeIf(FileBuilder& file, const std::vector<std::int32_t>& inputs,
                                             const std::vector<std::int32_t>& outputs, int first, int second);
[[nodiscard]] Offset<wire::Tensor> writeFalse(FileBuilder& file);

/// Appends the two subgraphs, and their entries of the plan.
void appendDormantSubgraphs(FileBuilder& file, const Model& source, std::vector<Offset<wire::SubGraph>>& subgraphs,
                            std::vector<std::int64_t>& plan);

/// Whether the file ends so, and the IF provably does nothing. `first` is its first subgraph, not yet validated.
[[nodiscard]] bool hasDormantCalls(const wire::Model& root, const Model& first);

} // namespace weir::tflite
