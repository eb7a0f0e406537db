#pragma once

#include "compiler/compilation.h"

#include <filesystem>
#include <functional>

/// A board that is not there. The test's own C is compiled for this machine, and runs over a stand-in for Arm's driver
/// that has Weir's simulator and timing model for its NPU.
namespace weir::test {

enum class SetUpFault {
    None,
    NoFastMemory,
    SmallFastMemory,
    StaleCache, ///< Neither of the next two.
    NoCacheClean,
    NoCacheInvalidate,
    UnreachableArena,
    UnreachableConstants,
    UnreachableCommands,
    UnreachableFastMemory,
    MisalignedArena,
    SmallArena,
    NoInterrupt,
    NoDriver,
    StoppedCounter,
};

/// In the order of the enumeration: "none", "no-fast-memory", and so on.
[[nodiscard]] const std::vector<std::string>& setUpFaultNames();

/// The device, and what is planted in it.
struct StandInBoard {
    Target target;                    ///< What it really is: its accelerator, its clock and its memories.
    std::optional<Behaviour> misread; ///< It has the other reading of this, wherever a stream relies on it.
    SetUpFault fault = SetUpFault::None;
    std::function<void(program::Kernel&)> alter; ///< Any other deviation. May be empty.
};

/// A board test that has been compiled. It can run any number of times, but only once at a time.
class BuiltBoardTest {
public:
    /// These throw if it cannot be written, or does not compile as C99 without a warning.
    explicit BuiltBoardTest(const std::filesystem::path& folder, const std::string& skippedProbes = {});
    explicit BuiltBoardTest(const Compilation& compilation, const std::string& skippedProbes = {});

    /// Returns what it prints.
    [[nodiscard]] std::string run(const StandInBoard& board) const;

private:
    void build(const std::filesystem::path& folder, const std::string& skippedProbes);

    std::shared_ptr<void> m_library;
};

/// The log of a compilation's test on that board.
[[nodiscard]] inline std::string standInLog(const Compilation& compilation, const StandInBoard& board)
{
    return BuiltBoardTest(compilation).run(board);
}

/// The same system, with the memory that holds the constants so many times as fast.
[[nodiscard]] inline Target withFlashSpeed(Target target, double factor)
{
    target.ports.at(target.constantsPort).clockScale *= factor;
    return target;
}

} // namespace weir::test
