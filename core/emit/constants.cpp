#include "emit/constants.h"

#include "base/invariant.h"
#include "base/large_blob.h"
#include "base/parallel.h"
#include "weights/records.h"

#include <algorithm>

namespace weir::emit {

ByteRange ConstantPool::append(Bytes size, std::function<void(Blob&)> write)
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
        entry->second =
            append(std::ssize(*blob), [blob](Blob& out) { out.insert(out.end(), blob->begin(), blob->end()); }).begin;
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
            layout.sharing = isa::WeightSharing::Shared;
            return layout;
        }
    }

    const bool isFirst = users.empty();
    SliceLayout layout = isFirst ? SliceLayout{.block = {m_size, m_size}} : users.front().second;
    layout.sharing = isFirst ? isa::WeightSharing::Own : isa::WeightSharing::RecordsOnly;
    const int cores = specOf(workload.settings.target.accelerator).cores;
    for (int core = 0; core < std::min(cores, channels.size()); ++core) {
        layout.records[core] = append(weights::recordListBytes(channels.size(), core, cores),
                                      [=](Blob& out) { weights::appendRecordList(records, core, cores, out); });
        if (isFirst) {
            layout.streams[core] = append(encoding->streamBytes(channels, core),
                                          [=](Blob& out) { encoding->appendStream(channels, core, out); });
            layout.block.end = m_size;
        }
    }
    users.emplace_back(records, layout);
    return layout;
}

Blob ConstantPool::bytes() const
{
    Blob all = zeroedBlob(m_size);
    parallelFor(static_cast<int>(m_writers.size()), [&](int index) {
        const auto& [place, write] = m_writers[index];
        Blob bytes;
        write(bytes);
        ensure(roundUp(std::ssize(bytes), alignment) == place.size(), "the constants differ from their layout");
        std::copy(bytes.begin(), bytes.end(), all.begin() + place.begin);
    });
    return all;
}

} // namespace weir::emit
