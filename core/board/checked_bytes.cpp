#include "board/checked_bytes.h"

#include "verify/common/footprint.h"

#include <algorithm>
#include <tuple>

namespace weir::board {
namespace {

constexpr std::size_t mostAreas = 8;

verify::Footprint footprintWritten(const verify::CommandStream& stream, const program::Command& command)
{
    if (const auto* kernel = std::get_if<program::Kernel>(&command.action); kernel && kernel->ofm.isInMemory()) {
        return {stream.spaceOf(kernel->ofm.region), kernel->ofm, verify::OperandBox::whole(kernel->ofmSize())};
    }
    if (const auto* dma = std::get_if<program::Dma>(&command.action); dma && dma->bytes() > 0) {
        return {stream.spaceOf(dma->destinationRegion), dma->destinationRuns()};
    }
    return {};
}

/// Joins areas of one shape that lie at equal distances, along an axis that they do not use yet.
std::vector<Area> joinedAlong(std::size_t axis, std::vector<Area> areas)
{
    const auto shapeOf = [](const Area& area) { return std::tuple(area.run, area.counts[0], area.strides[0]); };
    std::ranges::stable_sort(areas, {}, shapeOf);
    std::vector<Area> joined;
    for (std::size_t index = 0; index < areas.size(); ++index) {
        if (index > 0 && shapeOf(areas[index]) == shapeOf(areas[index - 1])) {
            const Bytes distance = areas[index].offset - areas[index - 1].offset;
            if (Area& last = joined.back(); last.counts[axis] == 1 || last.strides[axis] == distance) {
                last.strides[axis] = distance;
                ++last.counts[axis];
                continue;
            }
        }
        joined.push_back(areas[index]);
    }
    std::ranges::sort(joined, {}, &Area::offset);
    return joined;
}

} // namespace

void CheckedBytes::add(const verify::TrackedMemory& memory, Area area, Bytes origin)
{
    for (std::int64_t outer = 0; outer < area.counts[1]; ++outer) {
        for (std::int64_t inner = 0; inner < area.counts[0]; ++inner) {
            const Bytes first = area.offset + outer * area.strides[1] + inner * area.strides[0];
            sum.add(memory.view({first, first + area.run}));
        }
    }
    area.offset += origin;
    areas.push_back(area);
}

std::vector<Area> areasWritten(const verify::CommandStream& stream, verify::AddressSpace space,
                               const verify::TrackedMemory& memory)
{
    Blob isTouched(stream.sizeOf(space));
    ByteRange hull;
    for (const program::Command& command : stream.commands) {
        if (const verify::Footprint written = footprintWritten(stream, command); written.space() == space) {
            hull = hull.hull(written.hull());
            written.forEachStridedRuns([&](const verify::StridedRuns& runs) {
                for (std::int64_t index = 0; index < runs.count; ++index) {
                    std::fill_n(isTouched.begin() + runs.begin + index * runs.period, runs.run, 1);
                }
            });
        }
    }
    std::vector<Area> areas;
    for (Bytes address = hull.begin; address < hull.end; ++address) {
        if (isTouched[address] == 0 || !memory.isWritten(address)) {
            continue;
        }
        if (areas.empty() || areas.back().offset + areas.back().run != address) {
            areas.push_back({address});
        }
        ++areas.back().run;
    }
    areas = joinedAlong(1, joinedAlong(0, std::move(areas)));
    std::ranges::stable_sort(areas, std::greater(), &Area::bytes);
    areas.resize(std::min(areas.size(), mostAreas));
    return areas;
}

} // namespace weir::board
