#pragma once

#include "board/checksum.h"
#include "verify/common/compiled_file.h"
#include "verify/common/tracked_memory.h"

namespace weir::board {

/// Equal runs of bytes at the points of a grid.
struct Area {
    Bytes offset = 0;
    Bytes run = 0;
    std::array<std::int64_t, 2> counts = {1, 1}; ///< The inner axis first.
    std::array<Bytes, 2> strides{};

    [[nodiscard]] Bytes bytes() const { return run * counts[0] * counts[1]; }
};

/// Some bytes of a memory, and what they must add up to.
struct CheckedBytes {
    std::vector<Area> areas;
    Checksum sum;

    /// `origin` is where the test has that memory's first byte.
    void add(const verify::TrackedMemory& memory, Area area, Bytes origin);
};

/// The largest few areas of what a stream that has just run wrote in one memory. They leave out what the hardware
/// leaves undefined, such as the spare channels of a brick.
[[nodiscard]] std::vector<Area> areasWritten(const verify::CommandStream& stream, verify::AddressSpace space,
                                             const verify::TrackedMemory& memory);

} // namespace weir::board
