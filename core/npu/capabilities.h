#pragma once

#include "program/arithmetic.h"
#include "program/axis_order.h"
#include "settings/accelerator.h"
#include "settings/behaviours.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace weir::npu {

using KernelKinds = std::set<program::KernelKind>;

/// Some kinds of kernel can read one type of element and write any of some others.
struct TypeSupport {
    enum class Proviso : std::uint8_t {
        None,
        SingleTap,
        NoInputZeroPoint,
        ThroughTable,
        Inferred, ///< No known stream shows it, so a conservative compile does without.
    };

    KernelKinds kinds;
    program::ElementType input = program::ElementType::Int8;
    std::set<program::ElementType> outputs;
    Proviso proviso = Proviso::None;
};

struct TableForm {
    int bytes = 0;
    KernelKinds after;         ///< The kernels whose results it can map.
    KernelKinds inferredAfter; ///< More of them, which no known stream shows.
};

/// The units in which work is done. Lowering chooses between exact alternatives by these, and needs only their trend.
struct Granularity {
    int channels = 0;           ///< A kernel with fewer takes as long as one with this many.
    int fewestChannels = 0;     ///< The same in the micro-block with the fewest, which not every kernel can have.
    int pixels = 0;             ///< As `channels`, for rows and for columns.
    int depthFirstBytes = 0;    ///< Of one tap's channels, in a step of the MAC array.
    int partKernelTapBytes = 0; ///< Of one channel's taps, in a step of the other weight order.
    bool partKernelCountsBytes = false; ///< That step takes `channels` bytes of a pixel, and as many taps of any type.
    int burstBytes = 0;                 ///< A shorter run of bytes takes as long to fetch.
    int burstCycles = 0;
    int kernelCycles = 0;    ///< To start one.
    int writtenChannels = 0; ///< A deeper NHWC pixel is written in runs of this many, and not with its row; 0 if never.
};

/// A kernel can hand its result to an elementwise one without memory, and that to the next.
struct ChainLimits {
    int members = 1;
    int inputs = 0;             ///< That they read from memory between them.
    KernelKinds confirmedLinks; ///< Those that follow another member in known streams.
    int productsPerLink = 1;    ///< That the MACs make for an element in the time that one member takes over it.
};

/// What one kernel of an NPU can do. Lowering reads this, and never asks which NPU it is for.
///
/// Every NPU is taken to have convolutions, pools, ADD, SUB, MUL, MIN and MAX, and a table of bytes after a copy.
struct Capabilities {
    int maxSize = 0; ///< Of a height, width or depth.
    int maxStride = 0;
    int maxDilation = 0;
    int maxPadBefore = 0;
    int maxPadAfter = 0;
    int maxFilterHeight = 0;
    int maxFilterArea = 0;
    int maxPoolHeight = 0;
    int maxPoolArea = 0;
    int maxPaddedAverage = 0; ///< The side of its window.
    int maxWeight = 0;
    std::int64_t maxWeightSum = 0; ///< Of the magnitudes, for one output channel.
    int maxShift = 0;
    int maxInputs = 0;           ///< Of one operation.
    int maxCopiedBytes = 0;      ///< Of an element that a kernel only copies.
    int maxScalarBytes = 0;      ///< Of an operand that a command can hold.
    int wideAccumulatorBits = 0; ///< For 16-bit inputs. A bias has as many.
    int multiplierBits = 0;
    int wideMultiplierBits = 0; ///< With wide accumulators.
    int widestKnownFilter = 0;  ///< The longest side that known streams give a filter's window; 0 for any.
    int maxResizeDenominator = 0;
    int maxResizeShrink = 0; ///< A resize steps over fewer inputs than this.

    bool saturates = false;            ///< Otherwise a value wraps at 32 bits, even if a clamp follows.
    bool hasSymmetricOperands = false; ///< Each has a full scale, and either can be broadcast or be the scalar.
    bool curvesAreTables = false;      ///< The knots of a tanh or sigmoid must be loaded, and no clamp follows them.
    bool hasIndexedDma = false;
    bool insertsZeros = false; ///< A convolution can double its input so, as it reads it.

    KernelKinds kernels;
    KernelKinds upscalingKernels; ///< Those that can double their input's height and width as they read it.
    KernelKinds curveKernels;     ///< Those that can end in a 16-bit tanh or sigmoid.
    KernelKinds phasedKernels;    ///< Those that can keep their sums, and so take any stride (program/phases.h).
    std::vector<TypeSupport> types;
    std::map<int, TableForm> tables; ///< By the bytes of an output element.
    std::set<program::AxisOrder> outputOrders;
    std::set<program::AxisOrder> elementwiseOrders; ///< Those of them that an elementwise kernel has.
    ChainLimits chains;
    Granularity granularity;

    [[nodiscard]] std::int64_t maxBias() const { return (std::int64_t{1} << (wideAccumulatorBits - 1)) - 1; }

    [[nodiscard]] bool has(program::KernelKind kind) const { return kernels.contains(kind); }

    /// Such an NPU is told how to transpose or reverse an output, and takes no negative stride.
    [[nodiscard]] bool rearrangesOutputs() const { return outputOrders.size() > 1; }

    [[nodiscard]] bool hasTableAfter(program::KernelKind kind, int elementBytes, bool conservative = true) const
    {
        const auto form = tables.find(elementBytes);
        return form != tables.end() &&
               (form->second.after.contains(kind) || (!conservative && form->second.inferredAfter.contains(kind)));
    }
};

/// Accelerators that can do the same get the same object, and so share their lowered graphs.
[[nodiscard]] const Capabilities& capabilitiesOf(Accelerator accelerator);

/// The accelerators that can do the same, as the manual names them.
struct Family {
    std::string name;
    const Capabilities* capabilities = nullptr;
};

[[nodiscard]] std::vector<Family> families();

} // namespace weir::npu
