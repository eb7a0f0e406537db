#pragma once

#include "lower/arrays/graph_names.h"

namespace weir::lower::tflite {

/// Full integer quantisation is the remedy for floats at a model's ends, but it is what leaves those in its middle:
/// around operators that the converter cannot quantise, and at every IF and WHILE. Gives such operators the remedy that
/// fits.
void explainFloatParts(const Model& model, IdVector<OperatorId, Outcome>& outcomes);

} // namespace weir::lower::tflite
