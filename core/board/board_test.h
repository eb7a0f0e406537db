#pragma once

#include "base/task.h"
#include "board/checked_bytes.h"
#include "compiler/compilation.h"
#include "verify/common/probe.h"

/// What a board is asked to run, and what it must get (docs/board-test.md). report/ writes it as C.
namespace weir::board {

/// Elements of an input that not every value suits.
struct Fill {
    Bytes offset = 0;
    std::int64_t count = 0;
    int elementBytes = 1;
    int lowest = 0;
    int values = 1; ///< How many there are, from `lowest` on.
};

/// One stream to run, and one line of the log. Offsets are into the test's arena, or into the fast memory.
struct Job {
    std::string label;
    std::vector<std::uint32_t> words;
    SharedBlob constants; ///< Null if it only reads whatever the test holds.
    Bytes fastBytes = 0;
    double estimatedSeconds = 0;
    int runs = 1;
    Bytes seededBytes = 0; ///< From the arena's start, before each run. 0 if it goes on from the job before.
    std::vector<Fill> fills;
    CheckedBytes inArena;
    CheckedBytes inFastMemory;
};

struct BoardTest {
    std::string exportHash;
    Target target;
    Bytes arenaBytes = 0; ///< The model's, then its separate inputs and outputs; but enough for every probe.
    Bytes inputsAt = 0;
    Bytes outputsAt = 0;
    bool separateIo = false;
    Bytes fastBytes = 0;

    /// For the set-up checks. The last three copy `copiedBytes` to the arena's end: from its start, from the start of
    /// the constants, and from its start by way of the end of the fast memory.
    Job empty;
    Job arenaCopy;
    Job constantsCopy;
    Job fastCopy;
    Bytes copiedBytes = 0;

    std::vector<Job> jobs;
};

/// 64 bits of its SHA-256, in hexadecimal.
[[nodiscard]] std::string shortHashOf(const SharedBlob& file);

/// That of the exported file. If it has no NPU work, the accelerator counts too.
[[nodiscard]] std::string exportHashOf(const Compilation& compilation);

/// In the order in which they run. Those of behaviour that Weir never emits are the likeliest to hang, and come last.
[[nodiscard]] std::vector<verify::Probe> probesOf(Accelerator accelerator);

/// Simulates the model twice. Fails if that cannot be done.
[[nodiscard]] Result<BoardTest> planBoardTest(const Compilation& compilation, const Task& task = {});

} // namespace weir::board
