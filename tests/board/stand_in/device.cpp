#include "board/stand_in/device.h"

#include "board/timing_streams.h"
#include "npu/payload.h"
#include "verify/families.h"

#include <algorithm>

namespace weir::test {
namespace {

/// Unlike any NPU's clock, so that ticks cannot pass for its cycles.
constexpr std::uint32_t counterHz = 333'000'000;
/// The counter wraps within the first milliseconds.
constexpr std::uint32_t counterAtStart = 0xFFF00000;
constexpr double pollSeconds = 20.0 / counterHz;
constexpr double longestStepSeconds = 1e-3;
constexpr std::size_t lineBytes = 32;

std::size_t fastBytesOf(const StandInBoard& board)
{
    constexpr Bytes plenty = Bytes{1} << 20;
    if (board.target.mode() != MemoryMode::DedicatedSram || board.fault == SetUpFault::NoFastMemory) {
        return 0;
    }
    return board.fault == SetUpFault::SmallFastMemory ? 1024 : board.target.arenaCacheSize.value_or(plenty);
}

/// Hardware leaves rubbish where the simulator says that nothing is defined.
void storeAll(const verify::TrackedMemory& memory, std::span<std::uint8_t> bytes)
{
    constexpr std::uint8_t rubbish = 0xA5;
    const Bytes size = std::ssize(bytes);
    std::ranges::copy(memory.view({0, size}), bytes.begin());
    for (auto at = memory.firstUnwritten({0, size}); at; at = memory.firstUnwritten({*at + 1, size})) {
        bytes[*at] ^= rubbish;
    }
}

StandInDevice& deviceAt(void* device)
{
    return *static_cast<StandInDevice*>(device);
}

} // namespace

StandInDevice::StandInDevice(const StandInBoard& board, std::size_t arenaBytes)
    : m_board(board), m_cpuMemory(arenaBytes + fastBytesOf(board) + 3 * lineBytes), m_ram(arenaBytes),
      m_cached(arenaBytes), m_simulator(verify::judgeOf(board.target.accelerator).makeSimulator())
{
    const std::span<std::uint8_t> aligned =
        std::span(m_cpuMemory).subspan(lineBytes - reinterpret_cast<std::uintptr_t>(m_cpuMemory.data()) % lineBytes);
    m_arena = aligned.subspan(has(SetUpFault::MisalignedArena) ? 4 : 0,
                              arenaBytes - (has(SetUpFault::SmallArena) ? lineBytes : 0));
    m_fastMemory = aligned.subspan(arenaBytes + lineBytes, fastBytesOf(board));
}

stand_in_hooks StandInDevice::hooks()
{
    return {.device = this,
            .print = [](void* device, const char* line) { deviceAt(device).m_printed.append(line).push_back('\n'); },
            .cycles = [](void* device) { return deviceAt(device).cycles(); },
            .sync_cache =
                [](void* device) {
                    deviceAt(device).cleanCache();
                    deviceAt(device).invalidateCache();
                },
            .start =
                [](void* device, const void* payload, int bytes, const std::uint64_t* bases, const std::size_t* sizes,
                   int regions) {
                    return deviceAt(device).start(BlobView(static_cast<const std::uint8_t*>(payload), bytes),
                                                  std::span(bases, regions), std::span(sizes, regions));
                },
            .poll = [](void* device) { return deviceAt(device).poll(); },
            .reset = [](void* device) { deviceAt(device).m_running.reset(); },
            .cycles_per_second = counterHz,
            .fast_memory = m_fastMemory.empty() ? 0 : reinterpret_cast<std::uintptr_t>(m_fastMemory.data()),
            .fast_memory_size = m_fastMemory.size(),
            .has_npu = has(SetUpFault::NoDriver) ? 0 : 1};
}

std::uint32_t StandInDevice::cycles()
{
    m_now += pollSeconds;
    return has(SetUpFault::StoppedCounter)
               ? 0
               : counterAtStart + static_cast<std::uint32_t>(static_cast<std::uint64_t>(m_now * counterHz));
}

void StandInDevice::cleanCache()
{
    if (m_ram == m_cached) {
        std::ranges::copy(m_arena, m_ram.begin());
    } else {
        for (std::size_t at = 0; at < m_arena.size(); ++at) {
            m_ram[at] = m_arena[at] != m_cached[at] ? m_arena[at] : m_ram[at];
        }
    }
    std::ranges::copy(m_arena, m_cached.begin());
}

void StandInDevice::invalidateCache()
{
    std::ranges::copy(m_cached = m_ram, m_arena.begin());
}

bool StandInDevice::reachesAll(const verify::CommandStream& stream) const
{
    const int unreachable = has(SetUpFault::UnreachableConstants)    ? program::constantsRegion
                            : has(SetUpFault::UnreachableFastMemory) ? program::cacheRegion
                                                                     : program::noRegion;
    return !has(SetUpFault::UnreachableCommands) &&
           std::ranges::none_of(stream.commands, [&](const program::Command& command) {
               const auto* dma = std::get_if<program::Dma>(&command.action);
               return dma != nullptr && (dma->sourceRegion == unreachable || dma->destinationRegion == unreachable);
           });
}

StandInDevice::KnownStream StandInDevice::readStream(const std::vector<std::uint32_t>& words,
                                                     verify::CommandStream stream,
                                                     const verify::RegionMemories& memories) const
{
    const verify::NpuJudge& judge = verify::judgeOf(stream.accelerator);
    judge.decode(words, verify::Decoding::Once, stream);
    KnownStream known = {.seconds =
                             board::estimatedSecondsOf({.commands = stream.commands, .words = words}, m_board.target)};
    if (m_board.misread) {
        known.end = misread(*m_board.misread, words, stream, memories);
    }
    for (program::Command& command : stream.commands) {
        if (auto* kernel = std::get_if<program::Kernel>(&command.action); kernel != nullptr && m_board.alter) {
            m_board.alter(*kernel);
        }
    }
    if (verify::FindingsLog log; !reachesAll(stream) || !judge.canSimulate(stream, log)) {
        known.end = StreamEnd::Faults;
    }
    known.stream = std::move(stream);
    return known;
}

int StandInDevice::start(BlobView payload, std::span<const std::uint64_t> bases, std::span<const std::size_t> sizes)
{
    const Result<npu::Payload> read = npu::readPayload(payload);
    const auto isMisaligned = [](std::uint64_t address) { return address % alignment != 0; };
    if (m_running || !read || read->accelerator != m_board.target.accelerator ||
        std::ranges::any_of(bases, isMisaligned) || isMisaligned(reinterpret_cast<std::uintptr_t>(payload.data()))) {
        return -1;
    }
    if (!has(SetUpFault::StaleCache) && !has(SetUpFault::NoCacheClean)) {
        cleanCache();
    }
    const auto inRam = [&](std::size_t region) {
        return region < bases.size() ? std::span(m_ram).subspan(bases[region] - bases[1], sizes[region])
                                     : std::span<std::uint8_t>();
    };
    const std::span<std::uint8_t> fast = m_fastMemory.first(std::min(m_fastMemory.size(), sizes[2]));
    const std::span<std::uint8_t> outputs = inRam(program::outputRegion);
    verify::RegionMemories memories = {verify::TrackedMemory(m_ram), verify::TrackedMemory(fast),
                                       verify::TrackedMemory(inRam(program::inputRegion)),
                                       verify::TrackedMemory(outputs)};
    if (!m_streams.contains(payload.data())) {
        SharedBlob& constants = m_constants[{bases[0], sizes[0]}];
        const auto* first = reinterpret_cast<const std::uint8_t*>(bases[0]); // NOLINT(performance-no-int-to-ptr)
        constants = constants ? constants : share({first, first + sizes[0]});
        m_streams[payload.data()] = readStream(read->words,
                                               {.accelerator = read->accelerator,
                                                .constants = constants,
                                                .arenaBytes = std::ssize(m_ram),
                                                .cacheBytes = std::ssize(fast),
                                                .inputBytes = std::ssize(inRam(program::inputRegion)),
                                                .outputBytes = std::ssize(outputs)},
                                               memories);
    }
    const KnownStream& known = m_streams.at(payload.data());
    m_running = has(SetUpFault::NoInterrupt) ? StreamEnd::Hangs : known.end;
    m_endsAt = m_now + known.seconds;
    verify::FindingsLog log;
    if (known.end == StreamEnd::Finishes && !m_simulator->run(known.stream, memories, log, {}, [](double) {}, {})) {
        m_running = StreamEnd::Faults;
    }
    // Such writes go to an address where there is no memory, and the bus does not say so.
    if (!has(SetUpFault::UnreachableArena)) {
        const Blob outputsBefore(outputs.begin(), outputs.end());
        storeAll(memories.arena, m_ram);
        if (!std::ranges::equal(memories.outputs.view({0, std::ssize(outputs)}), outputsBefore)) {
            storeAll(memories.outputs, outputs);
        }
    }
    storeAll(memories.cache, fast);
    return 0;
}

int StandInDevice::poll()
{
    if (!m_running) {
        return -2;
    }
    // Time passes in long steps while nothing can happen.
    if (m_running == StreamEnd::Hangs || m_now < m_endsAt) {
        m_now =
            m_running == StreamEnd::Hangs ? m_now + longestStepSeconds : std::min(m_now + longestStepSeconds, m_endsAt);
        return 1;
    }
    if (!has(SetUpFault::StaleCache) && !has(SetUpFault::NoCacheInvalidate)) {
        invalidateCache();
    }
    return std::exchange(m_running, std::nullopt) == StreamEnd::Finishes ? 0 : -1;
}

} // namespace weir::test
