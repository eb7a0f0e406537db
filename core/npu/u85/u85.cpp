#include "npu/u85/u85.h"

#include "base/require.h"
#include "npu/u85/decode.h"
#include "npu/u85/pipeline.h"
#include "npu/u85/registers.h"

namespace weir::npu::u85 {
namespace {

class U85 final : public Npu {
public:
    explicit U85(const Target& target) : m_accelerator(target.accelerator), m_hardware(target) {}

    [[nodiscard]] const Capabilities& capabilities() const override { refuseToCompile(); }
    [[nodiscard]] const Buses& buses() const override { return m_hardware; }
    [[nodiscard]] const SchedulingTraits& traits() const override { refuseToCompile(); }

    [[nodiscard]] bool canReadBricks(program::KernelKind /*kind*/, program::ElementType inputType) const override
    {
        return inputType != program::ElementType::Int64;
    }

    [[nodiscard]] bool driverMisjudgesWraps(const program::Arithmetic& /*arithmetic*/,
                                            const program::Window& /*window*/) const override
    {
        return false;
    }

    [[nodiscard]] int rowsDriverExpects(const program::Arithmetic& /*arithmetic*/, const program::Window& /*window*/,
                                        const WrappedRows& /*operand*/) const override
    {
        return 0;
    }

    [[nodiscard]] std::vector<KernelPlan> plans(const KernelQuery& /*query*/) const override { refuseToCompile(); }

    [[nodiscard]] weights::SharedEncoding encodeWeights(const FilterUse& /*use*/, WeightFormat /*format*/,
                                                        weights::Cache& /*cache*/, const Task& /*task*/) const override
    {
        refuseToCompile();
    }

    void applySetup(const KernelSetup& /*setup*/, program::Kernel& /*kernel*/) const override { refuseToCompile(); }

    void finishStream(program::Segment& /*segment*/, std::span<const TableUse> /*tables*/,
                      const StreamOptions& /*options*/) const override
    {
        refuseToCompile();
    }

    [[nodiscard]] DecodedStream decode(std::span<const std::uint32_t> words) const override
    {
        return decodeStream(words, m_accelerator);
    }

    [[nodiscard]] std::int64_t countCommands(std::span<const std::uint32_t> words) const override
    {
        return Registers::countOperations(words);
    }

    [[nodiscard]] std::vector<Instruction> disassemble(std::span<const std::uint32_t> words, Range range) const override
    {
        return Registers::instructionsIn(words, range);
    }

    [[nodiscard]] MacArrayUse macArrayUse(const program::Kernel& kernel) const override
    {
        return KernelRates(kernel, {}, m_hardware).macArrayUse();
    }

    [[nodiscard]] SegmentTiming time(const program::Segment& segment) const override
    {
        return timeSegment(segment, m_hardware);
    }

private:
    [[noreturn]] void refuseToCompile() const
    {
        refuse("Weir cannot compile for the {}; it can inspect, verify and compare files that Vela compiled for it",
               m_hardware.spec().shortName);
    }

    Accelerator m_accelerator;
    Hardware m_hardware;
};

} // namespace

std::unique_ptr<const Npu> makeU85(const Target& target)
{
    return std::make_unique<const U85>(target);
}

} // namespace weir::npu::u85
