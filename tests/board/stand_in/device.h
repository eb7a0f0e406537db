#pragma once

#include "board/stand_in/board.h"
#include "board/stand_in/c/hooks.h"
#include "board/stand_in/other_readings.h"
#include "verify/common/npu_judge.h"

namespace weir::test {

/// The NPU, its memories, the CPU's data cache and the clock, for one run of a board test.
class StandInDevice {
public:
    StandInDevice(const StandInBoard& board, std::size_t arenaBytes);

    [[nodiscard]] stand_in_hooks hooks();
    /// As the CPU sees it, which is through its cache.
    [[nodiscard]] std::span<std::uint8_t> arena() const { return m_arena; }
    [[nodiscard]] const std::string& printed() const { return m_printed; }

private:
    /// A stream as this device reads it.
    struct KnownStream {
        verify::CommandStream stream;
        double seconds = 0;
        StreamEnd end = StreamEnd::Finishes;
    };

    [[nodiscard]] bool has(SetUpFault fault) const { return m_board.fault == fault; }

    int start(BlobView payload, std::span<const std::uint64_t> bases, std::span<const std::size_t> sizes);
    int poll();
    std::uint32_t cycles();
    void cleanCache();
    void invalidateCache();

    [[nodiscard]] KnownStream readStream(const std::vector<std::uint32_t>& words, verify::CommandStream stream,
                                         const verify::RegionMemories& memories) const;
    [[nodiscard]] bool reachesAll(const verify::CommandStream& stream) const;

    const StandInBoard& m_board;
    Blob m_cpuMemory;
    std::span<std::uint8_t> m_arena;
    std::span<std::uint8_t> m_fastMemory;
    Blob m_ram;    ///< The arena as the NPU sees it.
    Blob m_cached; ///< What the CPU saw of it when its cache was last clean.

    std::unique_ptr<verify::NpuSimulator> m_simulator;
    std::map<const void*, KnownStream> m_streams;
    std::map<std::pair<std::uint64_t, std::size_t>, SharedBlob> m_constants;

    double m_now = 0; ///< In seconds, as is the next.
    double m_endsAt = 0;
    std::optional<StreamEnd> m_running;
    std::string m_printed;
};

} // namespace weir::test
