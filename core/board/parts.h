#pragma once

#include "compiler/compilation.h"

/// A region's stream, cut into parts that can each run alone: a cascade, a chain or a layer.
namespace weir::board {

/// Whether it has anything for the NPU to do. An empty stream only guards state.
[[nodiscard]] bool isWorkingRegion(const program::Segment& segment);

/// Whether it is a kernel or a copy, as opposed to a load or a wait that serves one.
[[nodiscard]] bool isLayersWork(const analyse::Step& step);

/// The steps whose commands end within some of a segment's words.
[[nodiscard]] Range stepsOfWords(const Compilation& compilation, int segment, Range words);

/// The words of each part, in order. None if the stream branches.
[[nodiscard]] std::vector<Range> partsOf(const Compilation& compilation, int segment);

/// The stream that runs those words alone, after the parts before them. It loads again the tables that they left in
/// the NPU, which the driver resets. Nothing if the stream cannot be cut there.
[[nodiscard]] std::optional<std::vector<std::uint32_t>> streamOfPart(const program::Segment& segment,
                                                                     Accelerator accelerator, Range words);

} // namespace weir::board
