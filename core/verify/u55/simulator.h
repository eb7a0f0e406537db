#pragma once

#include "verify/common/npu_judge.h"
#include "verify/u55/kernels.h"
#include "verify/u55/weight_order.h"

namespace weir::verify::u55 {

/// Runs command streams as if each operation finished before the next began (docs/hardware/commands.md, section 2).
class Simulator final : public NpuSimulator {
public:
    bool run(const CommandStream& stream, RegionMemories& memories, FindingsLog& log, const OperandObserver& observer,
             const std::function<void(double)>& progress, const Task& task) override;

private:
    struct StreamRun;
    struct WeightKey {
        std::array<WeightOrder, 2> orders;
        std::array<std::string, 2> streams;
        auto operator<=>(const WeightKey&) const = default;
    };

    TrackedMemory& memoryOf(int region, const StreamRun& context);
    BlobView fetch(std::string_view what, int region, ByteRange bytes, const StreamRun& context);
    void loadInput(const program::Kernel& kernel, bool isSecond, const StreamRun& context);
    const PackedWeights* weightsOf(const program::Kernel& kernel, const StreamRun& context);
    std::vector<ChannelScale> scalesOf(const program::Kernel& kernel, const StreamRun& context);
    bool runKernel(const program::Kernel& kernel, const StreamRun& context);

    TrackedMemory m_shram;
    TrackedMemory m_constants;
    SharedBlob m_constantsSource;
    std::map<WeightKey, PackedWeights> m_weights;
    std::int64_t m_weightsKept = 0;
    DenseTensor m_input;
    DenseTensor m_secondInput;
    DenseTensor m_output;
};

} // namespace weir::verify::u55
