// A value is only bytes, so its rows are inferred from its views. A row is the least vertical stride of any view, and a
// pixel the least horizontal one. If each row of every view keeps within one of those rows, or within one of some
// equal groups of them, the storage can be a rolling buffer. If every view keeps within pixels and begins on a brick,
// it can use bricks.

#include "schedule/prepare/row_layout.h"

#include "model/limits.h"
#include "schedule/accesses.h"
#include "schedule/tuning.h"
#include "schedule/wraps.h"

#include <algorithm>
#include <numeric>

namespace weir::schedule {
namespace {

/// Every view of one storage.
struct Views {
    std::vector<Operand*> operands;
    bool needsNhwc = false;
    bool mustWrap = false; ///< If it rolled, some kernel could not be cut where its rows wrap.
    bool mustBeWhole = false;
};

IdVector<StorageId, Views> viewsByStorage(Workload& workload)
{
    IdVector<StorageId, Views> views(workload.storages.size());
    for (Node& node : workload.nodes) {
        if (node.kind == NodeKind::Copy) {
            for (const StorageId storage : node.touched) {
                views[storage].needsNhwc = true;
            }
        }
        if (node.kind != NodeKind::Kernel) {
            continue;
        }
        for (int role = 0; role <= node.outputRole(); ++role) {
            if (Operand& operand = node.operand(role); exists(operand.storage)) {
                Views& ofStorage = views[operand.storage];
                ofStorage.operands.push_back(&operand);
                ofStorage.mustWrap |= !canCutAtWraps(node, operand);
                ofStorage.mustBeWhole |= staysWhole(workload, node);
                // The rows of a matrix product become columns, which bricks cannot follow.
                ofStorage.needsNhwc |= (node.isMatrixProduct() && role != 1) || operand.view.strideC != 0 ||
                                       (role == node.outputRole() && node.outputOrder != program::AxisOrder::Hwc);
            }
        }
        const Operand& input = node.inputs[0];
        // A phase skips columns, which no known stream does in bricks.
        if (exists(input.storage) && (node.window.x.stride > workload.npu->capabilities().maxStride ||
                                      !workload.npu->canReadBricks(node.compute->arithmetic.kind, input.view.type))) {
            views[input.storage].needsNhwc = true;
        }
    }
    for (const StorageId storage : workload.storages.ids()) {
        for (const graph::ValueId value : workload.storages[storage].values) {
            views[storage].needsNhwc |= exists(workload.graph->values[value].exposedAs);
        }
    }
    return views;
}

bool canSwapAxes(const Node& node, const npu::Capabilities& limits)
{
    const int tallestWindow =
        program::hasWeights(node.compute->arithmetic.kind) ? limits.maxFilterHeight : limits.maxPoolHeight;
    return node.height() == 1 && node.output.view.size.width > 1 && node.inputs[0].view.size.height == 1 &&
           node.window.y == program::WindowAxis{} && canExchangeAxes(node) && node.window.x.extent() <= tallestWindow;
}

Bytes rowPitch(const Storage& storage, const Views& views)
{
    Bytes pitch = storage.payloadBytes;
    for (const Operand* operand : views.operands) {
        const graph::View& view = operand->view;
        if (view.size.height > 1 && view.strideY >= bytesOfRows(view, {0, 1}).size()) {
            pitch = std::min(pitch, view.strideY);
        }
    }
    return pitch > 0 && storage.payloadBytes % pitch == 0 ? pitch : std::max<Bytes>(storage.payloadBytes, 1);
}

/// False if the view does not follow rows of this pitch.
bool locateRows(Operand& operand, Bytes pitch)
{
    const graph::View& view = operand.view;
    const ByteRange firstRow = bytesOfRows(view, {0, 1});
    const bool isTall = view.size.height > 1;
    if (firstRow.begin != view.offset || (isTall && (view.strideY <= 0 || view.strideY % pitch != 0))) {
        return false;
    }
    const Bytes first = view.offset / pitch;
    const Bytes step = isTall ? view.strideY / pitch : 1;
    const Bytes span = ceilDiv(view.offset % pitch + firstRow.size(), pitch);
    if (first % step + span > step) {
        return false;
    }
    operand.firstRow = static_cast<int>(first);
    operand.rowStep = static_cast<int>(step);
    operand.rowSpan = static_cast<int>(span);
    operand.offsetInRow = view.offset % pitch;
    return true;
}

/// The distance between the pixels of a row, as the widest view sees it.
Bytes pixelBytes(const Views& views, Bytes pitch)
{
    Bytes pixel = pitch;
    for (const Operand* operand : views.operands) {
        const graph::View& view = operand->view;
        if (view.size.width > 1 && view.strideX > 0 && view.strideC == 0 && pitch % view.strideX == 0) {
            pixel = std::min(pixel, view.strideX);
        }
    }
    return pixel;
}

bool canUseBricks(const Views& views, Bytes pixel, int elementBytes)
{
    return !views.needsNhwc && std::all_of(views.operands.begin(), views.operands.end(), [&](const Operand* operand) {
        const graph::View& view = operand->view;
        const Bytes inPixel = view.offset % pixel;
        return operand->rowSpan == 1 && program::bytesOf(view.type) == elementBytes &&
               (view.size.width == 1 || view.strideX == pixel) && inPixel % (program::brickDepth * elementBytes) == 0 &&
               inPixel + Bytes{view.size.depth} * elementBytes <= pixel;
    });
}

/// Bricks let a job fetch part of the depth in long bursts, and cost the padding of the last one.
bool bricksPay(const Extent& shape, const SearchSettings& settings)
{
    if (!settings.allows(Technique::DenseLayout)) {
        return true;
    }
    const int padding = roundUp(shape.depth, program::brickDepth) - shape.depth;
    return shape.width >= tuning::narrowestRowInBricks && shape.depth > program::brickDepth &&
           padding * tuning::leastChannelsPerPadding <= shape.depth;
}

void useBricks(Storage& storage, const Views& views)
{
    const int elementBytes = program::bytesOf(views.operands.front()->view.type);
    const Bytes brickBytes = Bytes{program::brickDepth} * elementBytes;
    const Bytes pixel = Bytes{storage.shape.depth} * elementBytes;
    storage.layout = program::Layout::Bricks;
    storage.rowBytes = brickBytes * storage.shape.width * ceilDiv(storage.shape.depth, program::brickDepth);
    storage.bytes = storage.rowBytes * storage.shape.height;
    storage.couldUseBricks = false;
    for (Operand* operand : views.operands) {
        const Bytes column = operand->offsetInRow / pixel;
        const Bytes brick = operand->offsetInRow % pixel / brickBytes;
        operand->offsetInRow = (brick * storage.shape.width + column) * brickBytes;
    }
}

void layOut(Storage& storage, const Views& views, Bytes pitch, const SearchSettings& settings)
{
    bool followsRows = !views.operands.empty();
    int elementBytes = 4;
    for (Operand* operand : views.operands) {
        followsRows &= locateRows(*operand, pitch);
        elementBytes = std::min(elementBytes, program::bytesOf(operand->view.type));
        if (operand->rowSpan > 1) {
            const Bytes multiple = std::lcm<Bytes, Bytes>(storage.slotMultiple, operand->rowStep);
            storage.slotMultiple = static_cast<int>(std::min(multiple, storage.payloadBytes / pitch));
        }
    }
    elementBytes = views.operands.empty() ? 1 : elementBytes;
    const Bytes pixel = pixelBytes(views, pitch);
    storage.shape = {static_cast<int>(ceilDiv(std::max<Bytes>(storage.payloadBytes, 1), pitch)),
                     static_cast<int>(pitch / pixel), static_cast<int>(pixel / elementBytes)};
    storage.rowBytes = pitch;
    storage.bytes = roundUp(storage.rowBytes * storage.shape.height, alignment);
    const bool hasRowsToRoll =
        followsRows && storage.shape.height > storage.slotMultiple && !storage.staysInArena && !views.mustBeWhole;
    // No known stream wraps in NHWC.
    const bool rollsOnlyInBricks = hasRowsToRoll && settings.avoids(Behaviour::WrappedNhwc) && views.mustWrap;
    if (followsRows && canUseBricks(views, pixel, elementBytes)) {
        storage.couldUseBricks = storage.shape.width > 1 && storage.shape.depth > program::brickDepth;
        if (rollsOnlyInBricks || bricksPay(storage.shape, settings)) {
            useBricks(storage, views);
        }
    }
    storage.canRoll = hasRowsToRoll && (!rollsOnlyInBricks || storage.layout == program::Layout::Bricks);
}

} // namespace

void swapSequenceAxes(Workload& workload)
{
    const IdVector<StorageId, Views> views = viewsByStorage(workload);
    IdVector<StorageId, Bytes> imageRows; // The shortest row of a view with both height and width, or 0.
    for (const Views& ofStorage : views) {
        Bytes& shortest = imageRows.emplace_back(0);
        for (const Operand* operand : ofStorage.operands) {
            if (const graph::View& view = operand->view; view.size.height > 1 && view.size.width > 1) {
                const Bytes row = bytesOfRows(view, {0, 1}).size();
                shortest = shortest == 0 ? row : std::min(shortest, row);
            }
        }
    }
    // One row of an image is better left as it is, or the image would lose its rows.
    const auto isSequence = [&](const Operand& operand) {
        return !exists(operand.storage) || bytesOfRows(operand.view, {0, 1}).size() > imageRows[operand.storage];
    };
    for (Node& node : workload.nodes) {
        if (node.kind != NodeKind::Kernel || !canSwapAxes(node, workload.npu->capabilities()) ||
            !std::ranges::all_of(node.inputs, isSequence) || !isSequence(node.output)) {
            continue;
        }
        node.axesSwapped = true;
        std::swap(node.window.y, node.window.x);
        for (int role = 0; role <= node.outputRole(); ++role) {
            graph::View& view = node.operand(role).view;
            std::swap(view.size.height, view.size.width);
            std::swap(view.strideY, view.strideX);
        }
    }
}

void findRowsAndLayouts(Workload& workload)
{
    const IdVector<StorageId, Views> views = viewsByStorage(workload);
    std::vector<std::tuple<std::int64_t, StorageId, Bytes>> byHeight;
    for (const StorageId id : workload.storages.ids()) {
        const Bytes pitch = rowPitch(workload.storages[id], views[id]);
        byHeight.emplace_back(workload.storages[id].payloadBytes / pitch, id, pitch);
    }
    std::ranges::sort(byHeight);
    std::int64_t rows = 0;
    for (const auto& [height, id, pitch] : byHeight) {
        Storage& storage = workload.storages[id];
        rows += height;
        layOut(storage, views[id], rows <= limits::rows ? pitch : storage.payloadBytes, workload.settings);
    }
}

void switchToBricks(Workload& workload, const std::vector<StorageId>& storages)
{
    const IdVector<StorageId, Views> views = viewsByStorage(workload);
    for (const StorageId storage : storages) {
        useBricks(workload.storages[storage], views[storage]);
    }
}

} // namespace weir::schedule
