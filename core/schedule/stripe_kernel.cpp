#include "schedule/stripe_kernel.h"

#include "schedule/accesses.h"

namespace weir::schedule {
namespace {

void setStrides(program::FeatureMap& map, const Operand& operand, const Storage* storage)
{
    const graph::View& view = operand.view;
    const Bytes elementBytes = program::bytesOf(view.type);
    if (storage != nullptr && storage->layout == program::Layout::Bricks) {
        map.layout = program::Layout::Bricks;
        map.strideX = program::brickDepth * elementBytes;
        map.strideC = map.strideX * storage->shape.width;
        map.strideY = storage->rowBytes * operand.rowStep;
        return;
    }
    map.strideC = elementBytes;
    map.strideX = view.size.width > 1 ? view.strideX : view.size.depth * elementBytes;
    map.strideY = view.size.height > 1 ? view.strideY : bytesOfRows(view, {0, 1}).size();
}

program::FeatureMap mapOf(const Workload& workload, const Operand& operand, Range rows, int firstChannel,
                          Location location)
{
    const graph::View& view = operand.view;
    program::FeatureMap map{.type = view.type, .zeroPoint = view.zeroPoint};
    if (!exists(view.value)) {
        return map;
    }
    const Storage* storage = exists(operand.storage) ? &workload.storages[operand.storage] : nullptr;
    map.region = location.region;
    // Enough for the box, even if a column is emitted as a row.
    const int side = std::max(view.size.height, view.size.width);
    setStrides(map, operand, storage);

    const bool bricks = map.layout == program::Layout::Bricks;
    const Bytes origin = location.address + (bricks ? firstChannel / program::brickDepth : firstChannel) * map.strideC;
    if (operand.rowStep == 0) {
        map.placeAt(origin + view.offset + rows.begin * view.strideY, side);
        return map;
    }
    const int slots = location.slots > 0 ? location.slots : storage->shape.height;
    const auto addressOfRow = [&](int row) {
        return origin + (operand.firstRow + row * operand.rowStep) % slots * storage->rowBytes + operand.offsetInRow;
    };
    map.placeAt(addressOfRow(rows.begin), side);
    const int beforeWrap = ceilDiv(slots - (operand.firstRow + rows.begin * operand.rowStep) % slots, operand.rowStep);
    if (beforeWrap < rows.size()) {
        map.wrapAfter(beforeWrap, addressOfRow(rows.begin + beforeWrap));
    }
    return map;
}

void columnToRow(program::Kernel& kernel)
{
    std::swap(kernel.window.y, kernel.window.x);
    std::swap(kernel.size.height, kernel.size.width);
    std::swap(kernel.broadcast.rows, kernel.broadcast.columns);
    for (program::FeatureMap* map : {&kernel.ifm, &kernel.ifm2, &kernel.ofm}) {
        std::swap(map->strideY, map->strideX);
    }
}

} // namespace

Range storageRows(const Workload& workload, const Operand& operand, Range rows)
{
    if (operand.rowStep > 0) {
        return {operand.firstRow + rows.begin * operand.rowStep,
                operand.firstRow + (rows.end - 1) * operand.rowStep + operand.rowSpan};
    }
    const Bytes rowBytes = workload.storages[operand.storage].rowBytes;
    const ByteRange bytes = bytesOfRows(operand.view, rows);
    return {static_cast<int>(bytes.begin / rowBytes), static_cast<int>(ceilDiv(bytes.end, rowBytes))};
}

ByteRange storageBytes(const Workload& workload, const Operand& operand, Range rows)
{
    const Storage& storage = workload.storages[operand.storage];
    if ((operand.rowStep == 0 || storage.shape.height == 1) && storage.layout == program::Layout::Nhwc) {
        return bytesOfRows(operand.view, rows);
    }
    const Range stored = storageRows(workload, operand, rows);
    return {stored.begin * storage.rowBytes, stored.end * storage.rowBytes};
}

program::Kernel kernelFor(const Workload& workload, const Node& node, OutputBox box, bool emittedAsRow,
                          const std::array<Location, 3>& locations)
{
    program::Kernel kernel;
    kernel.arithmetic = node.compute->arithmetic;
    kernel.size = {box.rows.size(), node.output.view.size.width, box.channels.size()};

    const program::WindowAxis& axis = node.window.y;
    const int first = box.rows.begin * axis.stride - axis.padBefore;
    const int end = (box.rows.end - 1) * axis.stride - axis.padBefore + axis.extent();
    kernel.window = node.window;
    kernel.window.y.stride = node.hasWideStride ? 1 : axis.stride;
    kernel.window.y.padBefore = std::max(-first, 0);
    kernel.window.y.padAfter = std::max(end - axis.inputSize(node.height()), 0);
    if (kernel.arithmetic.kind == program::KernelKind::AveragePool && kernel.window.isPadded()) {
        kernel.arithmetic.outputScale = {}; // With padding, the hardware divides by itself.
    }

    const bool sums = program::sumsOverDepth(kernel.arithmetic.kind);
    kernel.ifmDepth = sums ? node.inputs[0].view.size.depth : box.channels.size();
    kernel.ifm =
        mapOf(workload, node.inputs[0], rowsRead(node, 0, box.rows), sums ? 0 : box.channels.begin, locations[0]);
    kernel.ofm = mapOf(workload, node.output, box.rows, box.channels.begin, locations[2]);
    if (program::isBinary(kernel.arithmetic.kind)) {
        kernel.ifm2 = mapOf(workload, node.inputs[1], rowsRead(node, 1, box.rows), 0, locations[1]);
    }
    if (kernel.readsIfm2()) {
        const Extent& second = node.inputs[1].view.size;
        const Extent& output = node.output.view.size;
        kernel.broadcast = {second.height < output.height, second.width < output.width, second.depth < output.depth};
    }
    if (emittedAsRow) {
        columnToRow(kernel);
    }
    return kernel;
}

} // namespace weir::schedule
