#pragma once

#include "base/blob.h"
#include "base/result.h"
#include "settings/accelerator.h"

/// The wrapper in which the driver gets a command stream (docs/hardware/container.md, section 3).
namespace weir::npu {

/// The driver takes no more.
inline constexpr std::size_t maximumStreamWords = std::size_t{1} << 22;

struct Payload {
    Accelerator accelerator = Accelerator::U55x256;
    std::vector<std::uint32_t> words;
    bool separateIo = false;
};

/// The COP1 payload around a stream.
[[nodiscard]] Blob payloadOf(const std::vector<std::uint32_t>& words, Accelerator accelerator);

/// The COP2 payload. `fastBytes` is the size of region 2, if the stream uses it.
[[nodiscard]] Blob cop2PayloadOf(const std::vector<std::uint32_t>& words, Accelerator accelerator,
                                 std::int64_t fastBytes, bool separateIo = false);

/// Reads either format.
[[nodiscard]] Result<Payload> readPayload(BlobView bytes);

} // namespace weir::npu
