#pragma once

#include "analyse/analysis.h"

/// Where the NPU's kernels differ from the model's operators. It is found by comparing the two, so it tells of what
/// was exported. A compiled file has no operators to compare with.
namespace weir::analyse {

/// A sentence, if a convolution or pool runs with another window or on other shapes than the model's; else empty.
///
///     The model's 6x6 on 192x192x3 runs as 6x3 on 192x96x6: 2 columns count as channels of one, to fill more MACs.
[[nodiscard]] std::string windowRewriteOf(const Analysis& analysis, const program::Program& program, const Model& model,
                                          LayerId layer);

/// That, and a sentence each on what else it runs as, and on the operators that are fused into it.
[[nodiscard]] std::vector<std::string> rewritesOf(const Analysis& analysis, const program::Program& program,
                                                  const Model& model, LayerId layer);

/// An operation's type with the model's window, if it is all of its layer: "convolution 6x6".
[[nodiscard]] std::string modelTypeOf(const Analysis& analysis, const Model& model, OperationId operation);

/// The shape that the model gives to what a buffer holds, if that has the same rows; else the buffer's own.
[[nodiscard]] Extent modelShapeOf(const Model& model, const Buffer& buffer);

} // namespace weir::analyse
