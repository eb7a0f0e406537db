#include "npu/u55/encode.h"

#include "base/invariant.h"
#include "npu/u55/chip_spec.h"
#include "npu/u55/registers.h"

#include <algorithm>
#include <limits>

namespace weir::npu::u55 {

using namespace program;

namespace {

RegisterValue precisionOf(const FeatureMap& map, const Field& bits)
{
    const bool isSigned = map.type != ElementType::UInt8 && map.type != ElementType::UInt16;
    return field::isSigned(isSigned) | bits(bytesOf(map.type) / 2) | field::layout(static_cast<int>(map.layout));
}

RegisterValue valueOf(Scale scale)
{
    return field::multiplier(scale.multiplier) | field::scaleShift(scale.shift);
}

int functionOf(const Kernel& kernel)
{
    switch (kernel.arithmetic.activation.function) {
    case ActivationFunction::None: return 0;
    case ActivationFunction::Tanh: return field::tanhFunction;
    case ActivationFunction::Sigmoid: return field::sigmoidFunction;
    case ActivationFunction::Table: break;
    }
    ensure(kernel.tableSlot >= 0 && kernel.tableSlot < tableSlots, "there is no such table slot");
    return field::firstTableFunction + kernel.tableSlot;
}

class Encoder : public StreamEncoder<Encoder, Registers> {
public:
    Encoder(Segment& segment, Accelerator accelerator, RegisterWrites writes)
        : StreamEncoder(segment, chipSpecOf(accelerator).addressBits, writes), m_npu(chipSpecOf(accelerator))
    {
        if (m_npu.hasExtendedRegisters) {
            set(Code::ParallelMode, field::cores(m_npu.cores));
        }
    }

private:
    friend StreamEncoder;

    template <std::size_t Count>
    void prepareRanges(int registers, const CoreRanges<Count>& ranges, const Field& length)
    {
        set(Code::WeightRegion + registers, field::region(ranges.region));
        setAddress(Code::WeightBase + registers, ranges.cores[0].begin);
        set(Code::WeightLength + registers, length(ranges.cores[0].size()));
        if (m_npu.cores == 1) {
            ensure(ranges.cores[1].empty(), "there are weights for a core that the accelerator lacks");
            return;
        }
        if (!ranges.cores[1].empty()) {
            setAddress(Code::Weight1Base + registers, ranges.cores[1].begin);
        }
        set(Code::Weight1Length + registers, length(ranges.cores[1].size()));
    }

    void prepareSecondInput(const Kernel& kernel)
    {
        const Arithmetic& arithmetic = kernel.arithmetic;
        set(Code::Ifm2Precision, precisionOf(kernel.ifm2, field::inputBits));
        set(Code::Ifm2ZeroPoint, field::storedValue(kernel.ifm2.zeroPoint));
        RegisterValue broadcast = field::reversed(arithmetic.reversesOperands);
        if (arithmetic.scalar) {
            broadcast |= field::scalar(1);
            set(Code::Ifm2Scalar, field::storedValue(*arithmetic.scalar));
        } else {
            broadcast |= field::broadcastRows(kernel.broadcast.rows) |
                         field::broadcastColumns(kernel.broadcast.columns) |
                         field::broadcastChannels(kernel.broadcast.channels);
            prepareMap(ifm2Registers, kernel.ifm2, kernel.ifm2Size());
            set(Code::Ifm2BanksStart, field::bank(kernel.shram.secondInputStart));
        }
        set(Code::Ifm2Broadcast, broadcast);
    }

    void prepareScales(const Kernel& kernel)
    {
        const Arithmetic& arithmetic = kernel.arithmetic;
        const bool addsOrSubtracts = arithmetic.kind == KernelKind::Add || arithmetic.kind == KernelKind::Sub;
        set(Code::IfmPrecision,
            precisionOf(kernel.ifm, field::inputBits) | field::rounding(static_cast<int>(arithmetic.roundingA.mode)) |
                field::operandScaling(addsOrSubtracts ? static_cast<int>(arithmetic.operandScaling) : 0));
        set(Code::OfmPrecision, precisionOf(kernel.ofm, field::outputBits) |
                                    field::globalScale(arithmetic.usesGlobalScale) |
                                    field::rounding(static_cast<int>(arithmetic.rounding)));
        if (arithmetic.usesGlobalScale || isElementwise(arithmetic.kind)) {
            set(Code::OfmScale, valueOf(arithmetic.outputScale));
        }
        if (!addsOrSubtracts) {
            return;
        }
        set(Code::OpaScale, valueOf(arithmetic.scaleA));
        if (arithmetic.operandScaling == OperandScaling::Factors) {
            set(Code::OpbScale, field::factor(arithmetic.scaleB.multiplier));
        } else {
            setOnce(Code::OpbScale, 0);
        }
    }

    void prepareOutputStage(const Kernel& kernel)
    {
        const Activation& activation = kernel.arithmetic.activation;
        set(Code::Activation,
            field::function(functionOf(kernel)) | field::clipType(activation.clipsAsInt8 ? field::int8Clip : 0));
        // A 32-bit output ignores these three. They get the values that known streams have there.
        const bool clamps = kernel.ofm.type != ElementType::Int32 || activation.clipsAsInt8;
        set(Code::OfmZeroPoint, field::storedValue(clamps ? kernel.ofm.zeroPoint : 0));
        set(Code::ActivationMin, field::storedValue(clamps ? activation.minimum : INT16_MIN));
        set(Code::ActivationMax, field::storedValue(clamps ? activation.maximum : INT16_MAX));
    }

    void prepareBlocks(const Kernel& kernel)
    {
        set(Code::BlockHeight, field::blockRows(kernel.block.height));
        set(Code::BlockWidth, field::blockColumns(kernel.block.width));
        set(Code::BlockDepth, field::blockChannels(kernel.block.depth));
        set(Code::IfmBanksEnd, field::bank(kernel.shram.inputEnd));
        set(Code::AccumulatorStart, field::bank(kernel.shram.accumulatorStart));
        set(Code::AccumulatorFormat, field::accumulators(kernel.arithmetic.wideAccumulators));
        set(Code::BlockDependency, field::blockDependency(kernel.blockDependency));
    }

    /// Registers that the hardware ignores, and the Linux driver checks (docs/hardware/legality.md, section 12).
    void prepareForLinux(const Kernel& kernel)
    {
        const Arithmetic& arithmetic = kernel.arithmetic;
        if (!isElementwise(arithmetic.kind) && !arithmetic.usesGlobalScale && !isWritten(Code::ScaleRegion)) {
            set(Code::ScaleRegion, field::region(constantsRegion));
            setAddress(Code::ScaleBase, 0);
            set(Code::ScaleLength, field::recordBytes(0));
        }
        // It looks for the end of an upscaled input beyond the box, which for a single column is in the lower tile.
        const Extent box = kernel.ifmSize();
        if (kernel.window.upscale != Upscale::None && box.width == 1 && kernel.ifm.height0 >= box.height) {
            setAddress(Code::IfmBase2, 0);
        }
    }

    void prepare(const Kernel& kernel)
    {
        const KernelKind kind = kernel.arithmetic.kind;
        prepareMap(ifmRegisters, kernel.ifm, kernel.ifmSize());
        set(Code::IfmDepth, field::channels(kernel.ifmDepth));
        set(Code::IfmZeroPoint, field::storedValue(kernel.ifm.zeroPoint));
        set(Code::IfmUpscale, field::upscale(static_cast<int>(kernel.window.upscale)));
        if (isBinary(kind)) {
            prepareSecondInput(kernel);
        }
        prepareMap(ofmRegisters, kernel.ofm, kernel.size);
        set(Code::OfmHeight, field::rows(kernel.size.height));
        set(Code::OfmWidth, field::columns(kernel.size.width));
        set(Code::OfmDepth, field::channels(kernel.size.depth));
        if (!isElementwise(kind)) {
            prepareWindow(kernel);
        }
        if (hasWeights(kind)) {
            prepareRanges(weightRegisters, kernel.weights, field::weightBytes);
            prepareRanges(scaleRegisters, kernel.scales, field::recordBytes);
        }
        prepareScales(kernel);
        prepareOutputStage(kernel);
        prepareBlocks(kernel);
        if (m_npu.hasLinuxDriver) {
            prepareForLinux(kernel);
        }
    }

    void prepare(const Dma& dma) { prepareEnds(dma); }

    void issue(const Kernel& kernel)
    {
        const KernelKind kind = kernel.arithmetic.kind;
        const auto modeFrom = [kind](KernelKind first) { return static_cast<int>(kind) - static_cast<int>(first); };
        if (hasWeights(kind)) {
            append(kind == KernelKind::Convolution ? Code::Conv : Code::Depthwise);
        } else if (isElementwise(kind)) {
            append(Code::Elementwise, field::elementwiseMode(modeFrom(KernelKind::Mul)));
        } else {
            append(Code::Pool, field::poolMode(modeFrom(KernelKind::MaxPool)));
        }
    }

    void issue(const Wait& wait)
    {
        if (wait.queue == Wait::Queue::Dmas) {
            append(Code::DmaWait, field::unfinishedDmas(wait.unfinished));
        } else {
            append(Code::KernelWait, field::unfinishedKernels(wait.unfinished));
        }
    }

    const ChipSpec& m_npu;
};

} // namespace

void encode(Segment& segment, Accelerator accelerator, RegisterWrites writes)
{
    Encoder(segment, accelerator, writes).run();
}

} // namespace weir::npu::u55
