#pragma once

#include "model/model.h"

namespace weir::tflite {

/// Adjusts what other writers leave in their files, and the runtimes accept, but validate() would refuse.
/// `graph` is one subgraph that has just been read, and may be damaged in any way.
void allowForQuirks(Model& graph);

} // namespace weir::tflite
