#pragma once

#include "base/task.h"
#include "npu/bus.h"
#include "npu/capabilities.h"
#include "npu/decoded_stream.h"
#include "npu/disassembly.h"
#include "npu/kernel_plan.h"
#include "npu/mac_array.h"
#include "npu/timing.h"
#include "weights/cache.h"

namespace weir::npu {

/// The usual lengths of commands, in words. Only the registers that change are written, so these are estimates.
struct CommandWords {
    int kernel = 0;      ///< Any kernel, on average.
    int nextStripe = 0;  ///< A kernel that follows another stripe of its own operation.
    int otherKernel = 0; ///< One that follows another operation's.
    int dma = 0;
    int depthSlice = 0; ///< One more slice of weights: its DMA and its kernel.
};

/// The numbers that shape a schedule.
struct SchedulingTraits {
    CommandWords words;
    int stripeRowMultiple = 1;     ///< Stripes of any other height leave MACs idle.
    int dmasLeftRunning = 0;       ///< How many later DMAs a wait for one can leave unfinished.
    Bytes dmaBufferBytes = 0;      ///< What a DMA can ask for within one latency; 0 if that is no limit.
    bool wrapsSecondInput = false; ///< Whether that may pass the end of a rolling buffer, unless that is avoided.
};

/// The rows of an operand that pass the end of a rolling buffer.
struct WrappedRows {
    bool isOutput = false;
    int bufferRows = 0;
    int firstSlot = 0; ///< Where the first of them lies.
    int rows = 0;      ///< From the first to the last.
    int rowStep = 1;
};

/// A filter, and how its kernel reads it.
struct FilterUse {
    weights::SharedFilter filter;
    program::KernelKind kind = program::KernelKind::Convolution;
    program::ElementType inputType = program::ElementType::Int8;
    program::Window window;
    bool conservative = false; ///< Make none of the choices in a stream that Vela never makes.
    bool wideAccumulators = false;
};

/// The lookup table of one kernel of a stream.
struct TableUse {
    int command = 0;
    ByteRange bytes; ///< Among the constants.
};

struct StreamOptions {
    bool overlapsKernels = true; ///< Whether a kernel may start while the one before it is finishing.
    Avoidance avoidance;
    bool addsWaits = true; ///< Otherwise the commands bring their own.
};

/// One accelerator in one system: all that the compiler needs to know of it, whatever its family. Immutable.
class Npu {
public:
    virtual ~Npu() = default;

    /// They outlive this object.
    [[nodiscard]] virtual const Capabilities& capabilities() const = 0;
    [[nodiscard]] virtual const Buses& buses() const = 0;
    [[nodiscard]] virtual const SchedulingTraits& traits() const = 0;

    /// Whether such a kernel can have its first input in bricks.
    [[nodiscard]] virtual bool canReadBricks(program::KernelKind kind, program::ElementType inputType) const = 0;

    /// Whether a driver may misplace the end of such a kernel's first input or output, where that wraps.
    [[nodiscard]] virtual bool driverMisjudgesWraps(const program::Arithmetic& arithmetic,
                                                    const program::Window& window) const = 0;

    /// For such a kernel: how many rows from the buffer's start the driver takes the operand to reach, and so wants
    /// the region to hold. 0 if it judges this operand rightly.
    [[nodiscard]] virtual int rowsDriverExpects(const program::Arithmetic& arithmetic, const program::Window& window,
                                                const WrappedRows& operand) const = 0;

    /// For the filter of a convolution that is not depthwise.
    [[nodiscard]] virtual WeightOptions weightOptionsOf(const weights::Filter& filter) const = 0;

    /// The ways to run a kernel that are worth weighing, best first. There is at least one.
    [[nodiscard]] virtual std::vector<KernelPlan> plans(const KernelQuery& query) const = 0;

    /// The same setup with a few other blocks, or in another mode, which the kernel can have too.
    [[nodiscard]] virtual std::vector<KernelSetup> nearbySetups(const KernelSetup& setup,
                                                                program::Kernel kernel) const = 0;

    /// Formats that give the same streams give the same object.
    [[nodiscard]] virtual weights::SharedEncoding encodeWeights(const FilterUse& use, WeightFormat format,
                                                                weights::Cache& cache, const Task& task) const = 0;

    /// Fills in the family's fields of a kernel, which may be shorter or shallower than the one that was planned.
    /// All the members of a chain get its head's setup.
    virtual void applySetup(const KernelSetup& setup, program::Kernel& kernel) const = 0;

    /// Completes a segment that holds kernels, DMAs and NOPs: adds the loads of its tables and the waits, sets the
    /// block dependencies, and writes the words. `tables` are in the order of their commands.
    virtual void finishStream(program::Segment& segment, std::span<const TableUse> tables,
                              const StreamOptions& options) const = 0;

    /// Decodes as much as can be, whatever the words are.
    [[nodiscard]] virtual DecodedStream decode(std::span<const std::uint32_t> words) const = 0;

    /// How many commands that would give at most, without making them.
    [[nodiscard]] virtual std::int64_t countCommands(std::span<const std::uint32_t> words) const = 0;

    /// The instructions in a range of a stream's words.
    [[nodiscard]] virtual std::vector<Instruction> disassemble(std::span<const std::uint32_t> words,
                                                               Range range) const = 0;

    /// For a convolution, a depthwise kernel or a matrix product.
    [[nodiscard]] virtual MacArrayUse macArrayUse(const program::Kernel& kernel) const = 0;

    /// For a command stream that starts at time 0.
    [[nodiscard]] virtual SegmentTiming time(const program::Segment& segment) const = 0;
};

/// The one place that knows which family an accelerator belongs to. To decode, only the accelerator need be set.
[[nodiscard]] std::unique_ptr<const Npu> makeNpu(const Target& target);

} // namespace weir::npu
