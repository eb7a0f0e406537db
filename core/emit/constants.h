#pragma once

#include "schedule/schedule.h"

#include <functional>

namespace weir::emit {

/// What one kernel reads.
struct KernelConstants {
    std::array<ByteRange, program::mostWeightStreams> streams{};
    std::array<ByteRange, program::mostRecordLists>
        records{}; ///< Outside the block if they differ from the first user's.
};

/// Where one depth slice of a node's weights and records lies among the constants.
struct SliceLayout {
    ByteRange block; ///< What a load fetches: the first user's records, and the streams.
    /// One, unless the weights are in phases: then each phase of the first granule, of the second, and so on.
    std::vector<KernelConstants> kernels;
    program::WeightSharing sharing = program::WeightSharing::Own;
};

/// The parts of region 0. Timing a program needs only their addresses, so the bytes are gathered last and on request.
class ConstantParts {
public:
    ByteRange append(Bytes size, std::function<void(Blob&)> write);

    [[nodiscard]] Bytes size() const { return m_size; }

    /// The schedule's workload and encodings must still exist.
    [[nodiscard]] Blob bytes() const;

private:
    Bytes m_size = 0;
    std::vector<std::pair<ByteRange, std::function<void(Blob&)>>> m_writers;
};

/// Lays out region 0, with each stream, record list, table and constant once.
class ConstantPool {
public:
    ConstantPool(const schedule::Schedule& schedule, ConstantParts& parts) : m_schedule(schedule), m_parts(parts) {}

    [[nodiscard]] Bytes addressOf(const SharedBlob& blob);
    [[nodiscard]] const SliceLayout& slice(int node, Range channels);

private:
    using Records = std::span<const weights::ScaleRecord>;

    /// One stream, and each different list of records that goes with it.
    struct SharedStream {
        std::vector<std::pair<Records, SliceLayout>> users;
    };

    SliceLayout layOut(int node, Range channels);

    const schedule::Schedule& m_schedule;
    ConstantParts& m_parts;
    std::map<const Blob*, Bytes> m_blobs;
    std::map<std::pair<const weights::Encoding*, Range>, SharedStream> m_streams;
    std::map<std::pair<int, Range>, SliceLayout> m_slices;
};

} // namespace weir::emit
