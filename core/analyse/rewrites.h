#pragma once

#include "analyse/analysis.h"

/// Where the NPU's kernels differ from the model's operators. It is found by comparing the two, so it tells of what
/// was exported. A compiled file has no operators to compare with.
namespace weir::analyse {

/// A sentence, if a layer runs as another kind of kernel, as several, or with another window; else empty.
///
///     The model's 6x6 on 192x192x3 runs as 6x3 on 192x96x6: 2 columns count as channels of one, to fill more MACs.
[[nodiscard]] std::string rewriteOf(const Analysis& analysis, const program::Program& program, const Model& model,
                                    LayerId layer);

/// That or else what it runs as, and a sentence on the operators that are fused into it.
[[nodiscard]] std::vector<std::string> rewritesOf(const Analysis& analysis, const program::Program& program,
                                                  const Model& model, LayerId layer);

/// An operation's type as the model has it, if it is all of its layer: "convolution 6x6" or "TRANSPOSE".
[[nodiscard]] std::string modelTypeOf(const Analysis& analysis, const Model& model, OperationId operation);

/// The shape that the model gives to what a buffer holds, if that has the same rows; else the buffer's own.
[[nodiscard]] Extent modelShapeOf(const Model& model, const Buffer& buffer);

} // namespace weir::analyse
