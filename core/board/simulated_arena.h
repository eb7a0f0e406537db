#pragma once

#include "board/board_test.h"
#include "verify/common/npu_judge.h"

namespace weir::board {

/// The test's arena and the fast memory on the simulator. They last from job to job, as a board's do.
class SimulatedArena {
public:
    /// Takes the test's places, and the sizes of the regions within them.
    SimulatedArena(const BoardTest& test, Bytes arenaBytes, Bytes inputBytes = 0, Bytes outputBytes = 0);

    /// Seeds the arena as the job says, and runs it. Returns false if the result means nothing. A stream that cannot
    /// be run at all is refused as require() does.
    bool run(const Job& job, const Task& task);

    /// Adds to a check the largest areas that the last job wrote.
    void checkWritten(Job& job, bool withFastMemory) const;

    /// Adds some bytes of the arena, unless any is undefined.
    void check(CheckedBytes& checked, ByteRange bytes) const;

private:
    void seed(const Job& job);

    verify::CommandStream m_stream;
    Bytes m_inputsAt;
    Bytes m_outputsAt;
    verify::RegionMemories m_memories;
    std::unique_ptr<verify::NpuSimulator> m_simulator;
};

} // namespace weir::board
