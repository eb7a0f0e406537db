#pragma once

#include "model/model.h"
#include "tflite/wire.h"

namespace weir::tflite {

/// Adjusts what other writers leave in their files, and the runtimes accept, but validate() would refuse.
/// `graph` has just been read from `stored`, and may be damaged in any way.
void allowForQuirks(const wire::SubGraph& stored, Subgraph& graph);

} // namespace weir::tflite
