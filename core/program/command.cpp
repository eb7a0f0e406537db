#include "program/command.h"

namespace weir::program {
namespace {

Bytes limitedProduct(std::int64_t count, Bytes each)
{
    constexpr double farthest = 0x1p44;
    return static_cast<Bytes>(std::clamp(static_cast<double>(count) * static_cast<double>(each), -farthest, farthest));
}

RunGrid runsOn(const Dma& dma, DmaIndices::Side side, int region, Bytes base, Bytes DmaAxis::* stride)
{
    const bool isIndexed = dma.indices.side == side && dma.runs.count > 0;
    return {region,
            base,
            dma.length,
            {isIndexed ? std::int64_t{dma.indices.largest} + 1 : dma.runs.count, dma.planes.count},
            {dma.runs.*stride, dma.planes.*stride}};
}

} // namespace

ByteRange RunGrid::hull() const
{
    if (length == 0 || counts[0] == 0 || counts[1] == 0) {
        return {base, base};
    }
    ByteRange all = {base, base + length};
    for (std::size_t axis = 0; axis < counts.size(); ++axis) {
        (strides[axis] < 0 ? all.begin : all.end) += limitedProduct(counts[axis] - 1, strides[axis]);
    }
    return all;
}

Bytes Dma::bytes() const
{
    return limitedProduct(std::int64_t{runs.count} * planes.count, length);
}

RunGrid Dma::sourceRuns() const
{
    return runsOn(*this, DmaIndices::Side::Source, sourceRegion, source, &DmaAxis::sourceStride);
}

RunGrid Dma::destinationRuns() const
{
    return runsOn(*this, DmaIndices::Side::Destination, destinationRegion, destination, &DmaAxis::destinationStride);
}

RunGrid Dma::indexRuns() const
{
    const Bytes listBytes = isIndexed() ? Bytes{sizeof(std::int32_t)} * runs.count : 0;
    return {indices.region, indices.address, listBytes, {1, planes.count}, {0, indices.planeStride}};
}

} // namespace weir::program
