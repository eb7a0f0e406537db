#pragma once

#include "npu/stream_clock.h"

#include <optional>
#include <vector>

namespace weir::npu::u55 {

/// What a kernel's blocks wait for as they begin.
struct KernelStart {
    PipelineStages<3> stages; ///< With what the kernel before has written.
    Cycles weightsReady = 0;
};

/// What they have done when the last is written, if the ports keep up.
struct KernelEnd {
    PipelineStages<3> stages;
    Cycles macCycles = 0;
    Cycles outputCycles = 0;
    std::array<PortLoad, 2> loads;
};

/// The stripes of a cascade differ only in their addresses, and soon each finds the pipeline as the last one did. Its
/// blocks then take the same time, and need not be followed again.
class RepeatedKernels {
public:
    /// What `runBlocks(kernel, start)` gives, to within the rounding of doubles.
    template <typename RunBlocks>
    [[nodiscard]] KernelEnd endOf(const program::Kernel& kernel, const KernelStart& start, const RunBlocks& runBlocks)
    {
        const program::Kernel shape = withoutAddresses(kernel);
        const Waits waits = waitsOf(start);
        std::optional<Known>& known = m_known[placeOf(kernel)];
        if (!known || !areAlike(known->waits, waits, start.stages.fetchEnd) || known->shape != shape) {
            known = {shape, waits, start.stages.fetchEnd, runBlocks(kernel, start)};
        }
        KernelEnd end = known->end;
        end.stages.delay(start.stages.fetchEnd - known->firstFetch);
        return end;
    }

private:
    /// How long after the first fetch could begin each thing comes free.
    using Waits = std::array<Cycles, 10>;

    struct Known {
        program::Kernel shape;
        Waits waits;
        Cycles firstFetch = 0;
        KernelEnd end;
    };

    static constexpr std::size_t places = 127;

    [[nodiscard]] static program::Kernel withoutAddresses(program::Kernel kernel);
    [[nodiscard]] static Waits waitsOf(const KernelStart& start);
    [[nodiscard]] static bool areAlike(const Waits& some, const Waits& others, Cycles now);
    [[nodiscard]] static std::size_t placeOf(const program::Kernel& kernel);

    std::vector<std::optional<Known>> m_known{places};
};

} // namespace weir::npu::u55
