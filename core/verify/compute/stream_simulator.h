#pragma once

#include "verify/common/npu_judge.h"
#include "verify/compute/products.h"

namespace weir::verify {

/// Runs a stream as if each operation finished before the next began. Blocks and waits play no part, and are left to
/// the checker. It does the DMAs and the branches, and a family derives from it to do its kernels.
class StreamSimulator : public NpuSimulator {
public:
    bool run(const CommandStream& stream, RegionMemories& memories, FindingsLog& log, const OperandObserver& observer,
             const std::function<void(double)>& progress, const Task& task) final;

protected:
    /// Returns false if a fault ends the run.
    virtual bool runKernel(const program::Kernel& kernel) = 0;

    /// Nothing of a kernel's lasts from one stream to the next.
    virtual void startStream() {}

    [[nodiscard]] const CommandStream& stream() const { return m_run->stream; }
    [[nodiscard]] FindingsLog& log() const { return m_run->log; }
    [[nodiscard]] const Task& task() const { return m_run->task; }
    [[nodiscard]] TrackedMemory& memoryOf(int region);

    /// These two report bytes that hold nothing, as the command's `what`.
    BlobView fetch(std::string_view what, int region, ByteRange bytes);
    template <typename Value>
    void load(std::string_view what, const program::FeatureMap& map, Extent size, Dense<Value>& tensor)
    {
        tensor.resize(size);
        reportUnwritten(what, map.region, memoryOf(map.region).load(map, tensor));
    }

    void observe(const DenseTensor& tensor, program::ElementType type, bool isOutput) const;

    /// Takes the zero point from stored values, and upscales them.
    static void prepareInput(DenseTensor& tensor, int zeroPoint, program::Upscale upscale);

    /// What a conditional branch goes by; nothing if it is unspecified.
    void setFlag(std::optional<bool> flag) { m_flag = flag; }

private:
    struct StreamRun {
        const CommandStream& stream;
        RegionMemories& memories;
        FindingsLog& log;
        const OperandObserver& observer;
        const Task& task;
        int word = 0;
    };

    void reportUnwritten(std::string_view what, int region, std::optional<Bytes> address) const;
    void runDma(const program::Dma& dma);
    [[nodiscard]] bool isTaken(const program::Branch& branch) const;

    std::optional<StreamRun> m_run;
    TrackedMemory m_shram;
    TrackedMemory m_constants;
    SharedBlob m_constantsSource;
    std::optional<bool> m_flag;
};

/// Decoded weights, by all that they were decoded from, since every stripe of a layer reads the same.
template <typename Order>
class DecodedWeights {
public:
    struct Key {
        Order order;
        std::array<std::string, program::mostWeightStreams> streams;

        void setStream(std::size_t index, BlobView bytes)
        {
            streams[index].assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        }
        auto operator<=>(const Key&) const = default;
    };

    [[nodiscard]] const PackedWeights* find(const Key& key) const
    {
        const auto known = m_weights.find(key);
        return known != m_weights.end() ? &known->second : nullptr;
    }

    /// It may forget all the others.
    const PackedWeights* keep(Key key, PackedWeights weights)
    {
        constexpr std::int64_t mostKept = std::int64_t{1} << 27;
        if (m_kept > mostKept) {
            m_weights.clear();
            m_kept = 0;
        }
        m_kept += std::ssize(weights.values);
        for (const std::string& stream : key.streams) {
            m_kept += std::ssize(stream);
        }
        return &(m_weights[std::move(key)] = std::move(weights));
    }

private:
    std::map<Key, PackedWeights> m_weights;
    std::int64_t m_kept = 0;
};

/// Names `accumulator-headroom`. Random inputs come nowhere near the worst case, so that is worked out.
void noteHeadroom(const program::Kernel& kernel, const PackedWeights& weights, int accumulatorBits, FindingsLog& log,
                  bool isAllowed = false);

} // namespace weir::verify
