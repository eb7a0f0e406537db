#pragma once

#include "verify/rules/compiled_file.h"
#include "verify/simulator/kernels.h"
#include "verify/simulator/weight_order.h"

namespace weir::verify {

/// The stored values that a kernel has just read or written.
struct Traffic {
    int segment = 0;
    int word = 0;
    const Plane& plane;
    program::ElementType type;
    bool isOutput = false;
};

using TrafficObserver = std::function<void(const Traffic&)>;

/// Runs command streams as if each operation finished before the next began (docs/hardware/commands.md, section 2).
class Npu {
public:
    /// All commands of the streams that it is given must have passed checkMeaningful().
    Npu(Memory& arena, Bytes cacheBytes) : m_arena(arena), m_cache(cacheBytes) {}

    /// Returns false if it met weights that it cannot decode. That and lesser faults go to `log`.
    bool run(const Stream& stream, Log& log, const TrafficObserver& observer,
             const std::function<void(double)>& progress, const Task& task);

    /// Regions 3 and 4, for the runtime to fill before a stream and to read after it.
    Memory inputRegion;
    Memory outputRegion;

private:
    struct Context;
    struct WeightKey {
        std::array<WeightOrder, 2> orders;
        std::array<std::string, 2> streams;
        auto operator<=>(const WeightKey&) const = default;
    };

    Memory& memoryOf(int region, const Context& context);
    BlobView fetch(std::string_view what, int region, ByteRange bytes, const Context& context);
    void loadInput(const program::Kernel& kernel, bool isSecond, const Context& context);
    const PackedWeights* weightsOf(const program::Kernel& kernel, const Context& context);
    std::vector<ChannelScale> scalesOf(const program::Kernel& kernel, const Context& context);
    bool runKernel(const program::Kernel& kernel, const Context& context);

    Memory& m_arena;
    Memory m_cache;
    Memory m_shram;
    Memory m_constants;
    SharedBlob m_constantsSource;
    std::map<WeightKey, PackedWeights> m_weights;
    std::int64_t m_weightsKept = 0;
    Plane m_input;
    Plane m_secondInput;
    Plane m_output;
};

} // namespace weir::verify
