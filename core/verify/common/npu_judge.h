#pragma once

#include "base/result.h"
#include "base/task.h"
#include "verify/common/compiled_file.h"
#include "verify/common/probe.h"
#include "verify/common/tracked_memory.h"

#include <functional>

/// All that the rest of verify/ needs of a family of NPUs. Each family implements it in a folder of its own.
namespace weir::verify {

/// The stored values that a kernel has just read or made, or an indexed DMA. Of 64-bit ones, only the low halves.
struct KernelOperand {
    int segment = 0;
    int word = 0;
    const DenseTensor& tensor;
    program::ElementType type;
    bool isOutput = false;
};

using OperandObserver = std::function<void(const KernelOperand&)>;

/// The memories that a driver hands to the NPU with a stream, apart from its constants.
struct RegionMemories {
    TrackedMemory arena;
    TrackedMemory cache;
    TrackedMemory inputs; ///< These two are empty unless the stream has separate I/O regions.
    TrackedMemory outputs;
};

/// Runs streams bit for bit. It may keep decoded weights from one run to the next, but nothing that affects a result.
class NpuSimulator {
public:
    virtual ~NpuSimulator() = default;

    /// The stream must have passed NpuJudge::canSimulate(). `observer` may be empty. Faults go to `log`; returns false
    /// if one of them, such as weights that cannot be decoded, ended the run. It refuses, as require() does, a loop
    /// that goes on for too long.
    virtual bool run(const CommandStream& stream, RegionMemories& memories, FindingsLog& log,
                     const OperandObserver& observer, const std::function<void(double fraction)>& progress,
                     const Task& task) = 0;
};

/// What one output channel of a kernel computes with.
struct ChannelWeights {
    std::vector<std::int16_t> weights; ///< As [height][width][inputs].
    std::int64_t bias = 0;
    program::Scale scale;
};

/// The bytes that a range of a region holds; fewer if they are not all known.
using RegionReader = std::function<BlobView(int region, ByteRange bytes)>;

/// A family's rules and its simulator. It has no state.
class NpuJudge {
public:
    virtual ~NpuJudge() = default;

    /// Sets the commands, their findings and the `shramBytes` of a stream for its `accelerator`. Any words will do.
    virtual void decode(std::vector<std::uint32_t> words, Decoding decoding, CommandStream& stream) const = 0;

    /// Applies all of the hardware's rules to a file's streams, and names the unconfirmed behaviour in them. Returns
    /// whether every command is executable: it has a defined result, and stays within its memories.
    /// May throw OverlapBudget::Exhausted.
    virtual bool checkStreams(std::span<const CommandStream> streams, FindingsLog& log, const Task& task) const = 0;

    /// Applies only the rules on which a simulator relies, and names the unconfirmed settings that it will meet.
    virtual bool canSimulate(const CommandStream& stream, FindingsLog& log) const = 0;

    /// The bytes of SHRAM in which a kernel looks for its table; empty if it has none.
    [[nodiscard]] virtual ByteRange tableBytes(const program::Kernel& kernel, Accelerator accelerator) const = 0;

    /// Decodes the weights and scale records of a kernel that has them. Any kernel and any bytes will do.
    [[nodiscard]] virtual Result<std::vector<ChannelWeights>>
    channelsOf(const program::Kernel& kernel, Accelerator accelerator, const RegionReader& read) const = 0;

    /// Whether a result beyond 32 bits saturates. Otherwise it wraps, as the reference kernels' do.
    [[nodiscard]] virtual bool saturatesInt32() const = 0;

    [[nodiscard]] virtual std::unique_ptr<NpuSimulator> makeSimulator() const = 0;

    /// One for each behaviour that is unconfirmed on the family, in any order, and one that relies on none.
    [[nodiscard]] virtual std::vector<Probe> probes(Accelerator accelerator) const = 0;
};

} // namespace weir::verify
