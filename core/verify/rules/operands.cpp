#include "verify/rules/operands.h"

#include <algorithm>
#include <tuple>

namespace weir::verify {
namespace {

using program::Kernel;

bool isWithinBounds(std::string_view operand, AddressSpace space, ByteRange bytes, const CommandStream& stream,
                    FindingsLog& log)
{
    const Bytes size = stream.sizeOf(space);
    if (bytes.empty() || (bytes.begin >= 0 && bytes.end <= size)) {
        return true;
    }
    log.violation("bounds", "The {} takes bytes {} to {} of {}, whose size is {}.", operand, bytes.begin, bytes.end - 1,
                  spaceName(space), size);
    return false;
}

bool isWritable(std::string_view operand, AddressSpace space, FindingsLog& log)
{
    if (space == AddressSpace::Constants) {
        log.violation("bounds", "The {} is in the constants, which cannot be written.", operand);
    }
    return space != AddressSpace::Constants;
}

void checkAlignment(std::string_view operand, const program::FeatureMap& map, FindingsLog& log)
{
    const bool bricks = map.layout == program::Layout::Bricks;
    const Bytes multiple = bricks ? alignment : program::bytesOf(map.type);
    const Bytes bases = map.bases[0] | map.bases[1] | map.bases[2] | map.bases[3];
    const Bytes strides = map.strideY | (bricks ? map.strideC : map.strideX);
    if (((bases | strides) & (multiple - 1)) != 0) {
        log.violation("alignment", "A {} of the {} is not a multiple of {}.", bases % multiple != 0 ? "base" : "stride",
                      operand, multiple);
    }
}

template <std::size_t Count>
void checkAlignment(std::string_view operand, const program::CoreRanges<Count>& ranges, FindingsLog& log)
{
    for (const ByteRange range : ranges.cores) {
        if ((range.begin | range.end) % alignment != 0) {
            log.violation("alignment", "The {} take {} bytes at {}; both must be multiples of 16.", operand,
                          range.size(), range.begin);
        }
    }
}

/// The indices of an axis that settle whether two maps agree along it: addresses are linear between them.
std::array<int, 8> cornersOf(int size, int splitA, int splitB)
{
    std::array corners = {0, 1, splitA - 1, splitA, splitB - 1, splitB, size - 2, size - 1};
    for (int& corner : corners) {
        corner = std::clamp(corner, 0, size - 1);
    }
    return corners;
}

} // namespace

KernelFootprints::KernelFootprints(const Kernel& ofKernel, const CommandStream& inStream)
    : kernel(std::make_shared<const Kernel>(ofKernel)), stream(&inStream)
{
    if (kernel->readsIfm()) {
        ifm = Footprint(stream->spaceOf(kernel->ifm.region), kernel->ifm, OperandBox::whole(kernel->ifmSize()));
    }
    if (kernel->readsIfm2()) {
        ifm2 = Footprint(stream->spaceOf(kernel->ifm2.region), kernel->ifm2, OperandBox::whole(kernel->ifm2Size()));
    }
    if (kernel->ofm.isInMemory()) {
        ofm = Footprint(stream->spaceOf(kernel->ofm.region), kernel->ofm, OperandBox::whole(kernel->ofmSize()));
    }
}

bool KernelFootprints::hasWeightsIn(const Footprint& bytes, OverlapBudget& budget) const
{
    bool overlaps = false;
    kernel->forEachWeightRange([&](int region, ByteRange range) {
        overlaps = overlaps ||
                   (range.overlaps(bytes.hull()) && Footprint(stream->spaceOf(region), range).overlaps(bytes, budget));
    });
    return overlaps;
}

bool checkBounds(const KernelFootprints& footprints, FindingsLog& log)
{
    const CommandStream& stream = *footprints.stream;
    const auto fits = [&](std::string_view operand, const Footprint& footprint) {
        return isWithinBounds(operand, footprint.space(), footprint.hull(), stream, log);
    };
    bool holds = fits("input", footprints.ifm) && fits("second input", footprints.ifm2) &&
                 isWritable("output", footprints.ofm.space(), log) && fits("output", footprints.ofm);
    footprints.kernel->forEachWeightRange([&](int region, ByteRange bytes) {
        holds = holds && isWithinBounds("weight stream or list of scales", stream.spaceOf(region), bytes, stream, log);
    });
    return holds;
}

bool checkBounds(const program::Dma& dma, const CommandStream& stream, FindingsLog& log)
{
    const auto fits = [&](std::string_view side, const program::RunGrid& runs) {
        return isWithinBounds(side, stream.spaceOf(runs.region), runs.hull(), stream, log);
    };
    return fits("DMA's source", dma.sourceRuns()) &&
           isWritable("DMA's destination", stream.spaceOf(dma.destinationRegion), log) &&
           fits("DMA's destination", dma.destinationRuns()) && fits("DMA's list of indices", dma.indexRuns());
}

void checkAlignment(const Kernel& kernel, FindingsLog& log)
{
    checkAlignment("input", kernel.ifm, log);
    checkAlignment("second input", kernel.ifm2, log);
    checkAlignment("output", kernel.ofm, log);
    checkAlignment("weights", kernel.weights, log);
    checkAlignment("scale records", kernel.scales, log);
}

bool checkOutputOverlap(const KernelFootprints& reader, const KernelFootprints& writer, OverlapBudget& budget,
                        FindingsLog& log)
{
    const Kernel& kernel = *reader.kernel;
    const bool isOwn = reader.kernel == writer.kernel;
    const std::string_view whose = isOwn ? "the kernel's own" : "a chained kernel's";
    const bool coversIfm = writer.ofm.overlaps(reader.ifm, budget);
    const bool coversIfm2 = writer.ofm.overlaps(reader.ifm2, budget);
    if (coversIfm && !isInPlace(kernel, kernel.ifm, kernel.ifmSize(), writer.kernel->ofm)) {
        log.violation("self-overlap", "The output overlaps {} input, and is not exactly in place.", whose);
    } else if (coversIfm2 && !isInPlace(kernel, kernel.ifm2, kernel.ifm2Size(), writer.kernel->ofm)) {
        log.violation("self-overlap", "The output overlaps {} second input, and is not exactly in place.", whose);
    } else if (reader.hasWeightsIn(writer.ofm, budget)) {
        log.violation("self-overlap", "The output overlaps {} weights or scale records.", whose);
    } else if (isOwn && writer.ofm.overlapsItself(budget)) {
        log.violation("self-overlap", "Two elements of the output share an address.");
    } else {
        return coversIfm || coversIfm2;
    }
    return false;
}

void checkSelfOverlap(const program::Dma& dma, const CommandStream& stream, OverlapBudget& budget, FindingsLog& log)
{
    const auto footprintOf = [&](const program::RunGrid& runs) { return Footprint(stream.spaceOf(runs.region), runs); };
    const Footprint destination = footprintOf(dma.destinationRuns());
    if (!(dma.isLinear() && dma.source == dma.destination) &&
        destination.overlaps(footprintOf(dma.sourceRuns()), budget)) {
        log.violation("self-overlap", "The DMA moves {} bytes from {} to {}, over its own source.", dma.bytes(),
                      dma.source, dma.destination);
    } else if (destination.overlaps(footprintOf(dma.indexRuns()), budget)) {
        log.violation("self-overlap", "The DMA writes over its own indices.");
    } else if (destination.overlapsItself(budget)) {
        log.violation("self-overlap", "Two runs of the DMA's destination share an address.");
    }
}

bool isInPlace(const Kernel& kernel, const program::FeatureMap& input, Extent inputSize,
               const program::FeatureMap& output)
{
    const program::KernelKind kind = kernel.arithmetic.kind;
    if (!(program::isElementwise(kind) || program::isPool(kind)) || kernel.rearrangesOutput() ||
        kernel.window != program::Window{} || inputSize != kernel.size ||
        program::bytesOf(input.type) != program::bytesOf(output.type)) {
        return false;
    }
    const auto placeOf = [](const program::FeatureMap& map) {
        return std::tie(map.bases, map.width0, map.height0, map.height1, map.strideY, map.strideX, map.strideC,
                        map.layout);
    };
    if (placeOf(input) == placeOf(output)) {
        return true;
    }
    const Extent size = kernel.size;
    for (const int x : cornersOf(size.width, input.width0, output.width0)) {
        for (const int y : cornersOf(size.height, x < input.width0 ? input.height0 : input.height1,
                                     x < output.width0 ? output.height0 : output.height1)) {
            for (const int c : {0, std::min(program::brickDepth, size.depth - 1)}) {
                if (input.addressOf(y, x, c) != output.addressOf(y, x, c)) {
                    return false;
                }
            }
        }
    }
    return true;
}

} // namespace weir::verify
