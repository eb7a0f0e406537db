#include "emit/constants.h"

#include "base/invariant.h"
#include "base/large_blob.h"
#include "base/parallel.h"
#include "weights/records.h"

#include <algorithm>

namespace weir::emit {

ByteRange ConstantParts::append(Bytes size, std::function<void(Blob&)> write)
{
    const ByteRange place = {m_size, m_size + roundUp(size, alignment)};
    m_writers.emplace_back(place, std::move(write));
    m_size = place.end;
    return place;
}

Bytes ConstantPool::addressOf(const SharedBlob& blob)
{
    const auto [entry, isNew] = m_blobs.try_emplace(blob.get());
    if (isNew) {
        const auto write = [blob](Blob& out) { out.insert(out.end(), blob->begin(), blob->end()); };
        entry->second = m_parts.append(std::ssize(*blob), write).begin;
    }
    return entry->second;
}

const SliceLayout& ConstantPool::slice(int node, Range channels)
{
    const auto [entry, isNew] = m_slices.try_emplace({node, channels});
    if (isNew) {
        entry->second = layOut(node, channels);
    }
    return entry->second;
}

SliceLayout ConstantPool::layOut(int node, Range channels)
{
    const schedule::Workload& workload = *m_schedule.workload;
    const weights::Encoding* encoding = m_schedule.nodes[node].encoding.get();
    const Records records = Records(workload.nodes[node].compute->records).subspan(channels.begin, channels.size());
    auto& users = m_streams[{encoding, channels}].users;
    for (const auto& [theirs, known] : users) {
        if (std::equal(records.begin(), records.end(), theirs.begin(), theirs.end())) {
            SliceLayout layout = known;
            layout.sharing = program::WeightSharing::Shared;
            return layout;
        }
    }

    const bool isFirst = users.empty();
    SliceLayout layout = isFirst ? SliceLayout{.block = {m_parts.size(), m_parts.size()}} : users.front().second;
    layout.sharing = isFirst ? program::WeightSharing::Own : program::WeightSharing::RecordsOnly;
    const weights::RecordFormat& format = encoding->recordFormat();
    const int phases = encoding->phases();
    const int depth = m_schedule.nodes[node].setup.phases.takesApart() ? encoding->granule() : channels.size();
    layout.kernels.resize(static_cast<std::size_t>(ceilDiv(channels.size(), depth)) * phases);
    for (int index = 0; index < std::ssize(layout.kernels); ++index) {
        KernelConstants& kernel = layout.kernels[index];
        const int phase = index % phases;
        const int first = channels.begin + index / phases * depth;
        const Range some = {first, std::min(first + depth, channels.end)};
        const Records own = records.subspan(first - channels.begin, some.size());
        kernel.records = layout.kernels[index - phase].records;
        for (int core = 0; core < encoding->cores(); ++core) {
            if (phase == 0 && core < std::min(format.lists, some.size())) {
                kernel.records[core] = m_parts.append(format.listBytes(some.size(), core), [=](Blob& out) {
                    weights::appendRecordList(own, core, format, out);
                });
            }
            if (const int stream = phase * encoding->cores() + core;
                isFirst && encoding->streamBytes(some, stream) > 0) {
                kernel.streams[core] = m_parts.append(encoding->streamBytes(some, stream),
                                                      [=](Blob& out) { encoding->appendStream(some, stream, out); });
                layout.block.end = m_parts.size();
            }
        }
    }
    users.emplace_back(records, layout);
    return layout;
}

Blob ConstantParts::bytes() const
{
    // Small parts are written side by side, and then copied. A large one is written in place, by several threads.
    constexpr Bytes batchBytes = 1 << 20;
    Blob all = blobWithRoomFor(m_size + alignment);
    for (auto first = m_writers.begin(); first != m_writers.end();) {
        const auto last = std::find_if(std::next(first), m_writers.end(), [&](const auto& writer) {
            return writer.first.end - first->first.begin > batchBytes;
        });
        std::vector<Blob> parts(last - first);
        parallelFor(static_cast<int>(parts.size()),
                    [&](int index) { first[index].second(index == 0 ? all : parts[index]); });
        for (const Blob& part : parts) {
            all.insert(all.end(), part.begin(), part.end());
            all.resize(roundUp(std::ssize(all), alignment));
            ensure(std::ssize(all) == (first++)->first.end, "the constants differ from their layout");
        }
    }
    return all;
}

} // namespace weir::emit
