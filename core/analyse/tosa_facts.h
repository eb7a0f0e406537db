#pragma once

#include "analyse/operator_facts.h"
#include "model/tosa.h"

/// What operator_facts.h says of a layer of TOSA operators.
namespace weir::analyse {

[[nodiscard]] std::optional<OperatorWindow> windowOfLayer(const Model& model, const tosa::Layer& layer);

/// Its attributes other than its window's size and steps, and which of the file's operators it is made of.
[[nodiscard]] std::vector<Fact> factsOfLayer(const Model& model, const tosa::Layer& layer);

} // namespace weir::analyse
