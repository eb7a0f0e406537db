#pragma once

#include "verify/common/npu_judge.h"

namespace weir::test {

enum class StreamEnd { Finishes, Faults, Hangs };

/// Changes a decoded stream into what an NPU would do that does not have a behaviour, at each command that relies on
/// it. `memories` are those that it starts on.
[[nodiscard]] StreamEnd misread(Behaviour behaviour, std::span<const std::uint32_t> words,
                                verify::CommandStream& stream, const verify::RegionMemories& memories);

} // namespace weir::test
