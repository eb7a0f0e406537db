#include "board/simulated_arena.h"

#include "base/require.h"
#include "verify/families.h"
#include "verify/runtime/limits.h"

namespace weir::board {

SimulatedArena::SimulatedArena(const BoardTest& test, Bytes arenaBytes, Bytes inputBytes, Bytes outputBytes)
    : m_stream{.accelerator = test.target.accelerator,
               .arenaBytes = arenaBytes,
               .cacheBytes = test.fastBytes,
               .inputBytes = inputBytes,
               .outputBytes = outputBytes},
      m_inputsAt(test.inputsAt), m_outputsAt(test.outputsAt),
      m_simulator(verify::judgeOf(test.target.accelerator).makeSimulator())
{
}

void SimulatedArena::seed(const Job& job)
{
    SeededNumbers numbers;
    Blob bytes(job.seededBytes);
    for (std::uint8_t& byte : bytes) {
        byte = static_cast<std::uint8_t>(numbers.next() >> 24);
    }
    for (const Fill& fill : job.fills) {
        for (std::int64_t index = 0; index < fill.count; ++index) {
            const std::uint64_t value = fill.lowest + (numbers.next() >> 8) % fill.values;
            for (int byte = 0; byte < fill.elementBytes; ++byte) {
                bytes[fill.offset + index * fill.elementBytes + byte] = static_cast<std::uint8_t>(value >> 8 * byte);
            }
        }
    }
    const auto partAt = [&](Bytes offset, Bytes size) {
        return verify::TrackedMemory(size == 0 ? BlobView() : BlobView(bytes).subspan(offset, size));
    };
    m_memories = {partAt(0, m_stream.arenaBytes), verify::TrackedMemory(m_stream.cacheBytes),
                  partAt(m_inputsAt, m_stream.inputBytes), partAt(m_outputsAt, m_stream.outputBytes)};
}

bool SimulatedArena::run(const Job& job, const Task& task)
{
    const verify::NpuJudge& judge = verify::judgeOf(m_stream.accelerator);
    m_stream.constants = job.constants;
    judge.decode(job.words, verify::Decoding::Once, m_stream);
    verify::FindingsLog log;
    require(judge.canSimulate(m_stream, log), "its commands cannot be simulated; 'weirc verify' says why");
    if (const Result<> fits = verify::checkSimulationTime({.streams = {m_stream}}); !fits) {
        refuse("{}", fits.error().message);
    }
    if (job.seededBytes > 0) {
        seed(job);
    }
    const bool hasFinished = m_simulator->run(m_stream, m_memories, log, {}, [&](double) { task.checkpoint(); }, task);
    return hasFinished && log.take().violations.empty();
}

void SimulatedArena::checkWritten(Job& job, bool withFastMemory) const
{
    const auto addAll = [&](CheckedBytes& checked, verify::AddressSpace space, const auto& memory, Bytes origin) {
        for (const Area& area : areasWritten(m_stream, space, memory)) {
            checked.add(memory, area, origin);
        }
    };
    addAll(job.inArena, verify::AddressSpace::Arena, m_memories.arena, 0);
    addAll(job.inArena, verify::AddressSpace::Outputs, m_memories.outputs, m_outputsAt);
    if (withFastMemory) {
        addAll(job.inFastMemory, verify::AddressSpace::Cache, m_memories.cache, 0);
    }
}

void SimulatedArena::check(CheckedBytes& checked, ByteRange bytes) const
{
    const bool isSeparate = m_stream.outputBytes > 0 && bytes.begin >= m_outputsAt;
    const verify::TrackedMemory& memory = isSeparate ? m_memories.outputs : m_memories.arena;
    const Bytes origin = isSeparate ? m_outputsAt : 0;
    if (!bytes.empty() && !memory.firstUnwritten({bytes.begin - origin, bytes.end - origin})) {
        checked.add(memory, {bytes.begin - origin, bytes.size()}, origin);
    }
}

} // namespace weir::board
