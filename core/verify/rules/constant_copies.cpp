#include "verify/rules/constant_copies.h"

#include "verify/rules/behaviours.h"

namespace weir::verify {
namespace {

/// Whether a list of scale records has a shift at which rounding twice differs from rounding once.
bool roundsTwice(BlobView records, std::size_t shiftByte)
{
    for (std::size_t shift = shiftByte; shift < records.size(); shift += scaleRecordBytes) {
        if (records[shift] > 31) {
            return true;
        }
    }
    return false;
}

} // namespace

BlobView ConstantCopies::constantsAt(int region, ByteRange bytes) const
{
    const AddressSpace space = m_stream.spaceOf(region);
    const BlobView constants = *m_stream.constants;
    if (space == AddressSpace::Constants) {
        return constants.subspan(bytes.begin, bytes.size());
    }
    const auto after = m_copies.upper_bound({space, bytes.begin});
    if (after == m_copies.begin()) {
        return {};
    }
    auto copy = std::prev(after);
    const Bytes distance = copy->second.source - copy->first.second;
    for (Bytes next = bytes.begin; next < bytes.end; ++copy) {
        if (copy == m_copies.end() || copy->first.first != space ||
            !ByteRange{copy->first.second, copy->first.second + copy->second.length}.contains(next) ||
            copy->second.source - copy->first.second != distance) {
            return {};
        }
        next = copy->first.second + copy->second.length;
    }
    return constants.subspan(bytes.begin + distance, bytes.size());
}

ConstantCopies::WeightStreams ConstantCopies::weightsOf(const program::Kernel& kernel) const
{
    WeightStreams streams;
    std::ranges::transform(kernel.weights.cores, streams.begin(), [&](ByteRange bytes) {
        return bytes.empty() ? BlobView() : constantsAt(kernel.weights.region, bytes);
    });
    return streams;
}

void ConstantCopies::noteWeights(const program::Kernel& kernel, std::size_t shiftByte, FindingsLog& log) const
{
    const auto isWhole = [](ByteRange bytes, BlobView found) { return bytes.size() == std::ssize(found); };
    bool areConstants = std::ranges::equal(kernel.weights.cores, weightsOf(kernel), isWhole);
    bool anyRoundsTwice = false;
    const bool mayRoundTwice = program::hasWeights(kernel.arithmetic.kind) &&
                               kernel.arithmetic.rounding == program::Rounding::Double &&
                               program::bytesOf(kernel.ifm.type) == 2;
    for (const ByteRange bytes : kernel.scales.cores) {
        if (!bytes.empty()) {
            const BlobView records = constantsAt(kernel.scales.region, bytes);
            areConstants &= !records.empty();
            anyRoundsTwice |= mayRoundTwice && (records.empty() || roundsTwice(records, shiftByte));
        }
    }
    if (!areConstants) {
        log.use(shared_behaviour::computedWeights);
    }
    if (anyRoundsTwice) {
        log.use(shared_behaviour::doubleRounding);
    }
}

void ConstantCopies::follow(const program::Dma& dma)
{
    const AddressSpace space = m_stream.spaceOf(dma.destinationRegion);
    const ByteRange written = dma.destinationRuns().hull();
    if (written.empty()) {
        return;
    }
    // What an older copy has on either side of this one stays.
    const auto cutAt = [&](Bytes address) {
        const auto after = m_copies.lower_bound({space, address});
        if (after != m_copies.begin() && std::prev(after)->first.first == space) {
            const auto copy = std::prev(after);
            const Bytes before = address - copy->first.second;
            if (before < copy->second.length) {
                m_copies[{space, address}] = {copy->second.source + before, copy->second.length - before};
                copy->second.length = before;
            }
        }
        return m_copies.lower_bound({space, address});
    };
    const auto end = cutAt(written.end);
    m_copies.erase(cutAt(written.begin), end);
    if (dma.isLinear() && m_stream.spaceOf(dma.sourceRegion) == AddressSpace::Constants) {
        m_copies[{space, dma.destination}] = {dma.source, dma.length};
    }
}

} // namespace weir::verify
