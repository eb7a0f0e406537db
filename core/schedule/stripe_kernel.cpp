#include "schedule/stripe_kernel.h"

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
    map.strideC = view.channelStride();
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

/// Makes one member's kernel.
class KernelPlacer {
public:
    KernelPlacer(const Workload& workload, const Node& node, OutputBox box, const Locations& locations,
                 program::Kernel& kernel)
        : m_workload(workload), m_node(node), m_box(box), m_locations(locations), m_kernel(kernel)
    {
        kernel.size = {box.rows.size(), node.output.view.size.width, box.channels.size()};
        kernel.ifmDepth = kernel.size.depth;
    }

    void placeHead() const
    {
        const program::KernelKind kind = m_kernel.arithmetic.kind;
        if (program::isElementwise(kind)) {
            placeOperand(0, m_kernel.ifm, m_kernel.ifmBroadcast);
            placeOperand(1, m_kernel.ifm2, m_kernel.broadcast);
            return;
        }
        m_kernel.window = m_node.window;
        program::isResize(kind) ? narrowResize() : narrowWindow();
        const bool sums = program::sumsOverDepth(kind);
        m_kernel.ifmDepth = sums ? m_node.inputs[0].view.size.depth : m_box.channels.size();
        m_kernel.ifm = mapFor(0, sums ? 0 : m_box.channels.begin);
        if (m_node.isMatrixProduct()) {
            m_kernel.ifm2 = mapFor(1, 0);
        }
    }

    void placeLink(int member) const
    {
        const graph::Compute& link = m_node.member(member);
        const int handed = graph::handedInputOf(link, m_node.member(member - 1));
        m_kernel.arithmetic.wideAccumulators = m_node.compute->arithmetic.wideAccumulators;
        (handed == 0 ? m_kernel.ifm : m_kernel.ifm2) = chainBuffer(link.inputs[handed], member - 1);
        placeOperand(1 + member, handed == 0 ? m_kernel.ifm2 : m_kernel.ifm,
                     handed == 0 ? m_kernel.broadcast : m_kernel.ifmBroadcast);
    }

    void placeOutput(int member) const
    {
        m_kernel.ofm = member + 1 < m_node.memberCount() ? chainBuffer(m_node.member(member).output, member)
                                                         : mapFor(m_node.outputRole(), m_box.channels.begin);
    }

private:
    static program::FeatureMap chainBuffer(const graph::View& view, int writer)
    {
        return {.region = program::chainRegion + writer,
                .type = view.type,
                .layout = program::Layout::Bricks,
                .zeroPoint = view.zeroPoint};
    }

    [[nodiscard]] program::FeatureMap mapFor(int role, int firstChannel) const
    {
        return mapOf(m_workload, m_node.operand(role), rowsTouched(m_node, role, m_box.rows), firstChannel,
                     m_locations[role]);
    }

    void placeOperand(int role, program::FeatureMap& map, program::Broadcast& broadcast) const
    {
        const graph::View& view = m_node.inputs[role].view;
        const Extent& output = m_node.output.view.size;
        if (exists(view.value)) {
            broadcast = {view.size.height < output.height, view.size.width < output.width,
                         view.size.depth < output.depth};
        }
        map = mapFor(role, broadcast.channels ? 0 : m_box.channels.begin);
    }

    void narrowWindow() const
    {
        const program::WindowAxis& axis = m_node.window.y;
        const int first = m_box.rows.begin * axis.stride - axis.padBefore;
        const int end = (m_box.rows.end - 1) * axis.stride - axis.padBefore + axis.extent();
        m_kernel.window.y.stride = m_node.makesSingleRows ? 1 : axis.stride;
        m_kernel.window.y.padBefore = std::max(-first, 0);
        m_kernel.window.y.padAfter = std::max(end - axis.inputSize(m_node.height()), 0);
        if (m_kernel.arithmetic.kind == program::KernelKind::AveragePool && m_kernel.window.isPadded()) {
            m_kernel.arithmetic.outputScale = {}; // With padding, the hardware divides by itself.
        }
    }

    void narrowResize() const { m_kernel.window.resizeY = graph::partOf(m_node.window.resizeY, m_box.rows); }

    const Workload& m_workload;
    const Node& m_node;
    OutputBox m_box;
    const Locations& m_locations;
    program::Kernel& m_kernel;
};

void columnToRow(program::Kernel& kernel)
{
    std::swap(kernel.window.y, kernel.window.x);
    std::swap(kernel.size.height, kernel.size.width);
    for (program::Broadcast* broadcast : {&kernel.ifmBroadcast, &kernel.broadcast}) {
        std::swap(broadcast->rows, broadcast->columns);
    }
    for (program::FeatureMap* map : {&kernel.ifm, &kernel.ifm2, &kernel.ofm}) {
        if (map != &kernel.ifm2 || kernel.arithmetic.kind != program::KernelKind::MatrixProduct) {
            std::swap(map->strideY, map->strideX);
        }
    }
}

/// Turns the strides of the output as it is computed into those of the output as it is stored.
void storeRearranged(program::Kernel& kernel, program::AxisOrder order)
{
    program::FeatureMap& map = kernel.ofm;
    const auto reverse = [&](Bytes& stride, int size, program::Reversal reversal) {
        if (stride < 0) {
            map.bases[0] += (size - 1) * stride;
            stride = -stride;
            kernel.reversal = size > 1 ? reversal : kernel.reversal;
        }
    };
    reverse(map.strideY, kernel.size.height, program::Reversal::Rows);
    reverse(map.strideX, kernel.size.width, program::Reversal::Columns);
    reverse(map.strideC, kernel.size.depth, program::Reversal::Channels);
    if (order != program::AxisOrder::Hwc) {
        const std::array strides = program::inStoredOrder(map.strideY, map.strideX, map.strideC, order);
        map.strideY = strides[0];
        map.strideX = strides[1];
        map.strideC = program::bytesOf(map.type);
        map.placeAt(map.bases[0], std::max({kernel.size.height, kernel.size.width, kernel.size.depth}));
        kernel.outputOrder = order;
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

RowBytes storageBytes(const Workload& workload, const Operand& operand)
{
    const Storage& storage = workload.storages[operand.storage];
    if ((operand.rowStep == 0 || storage.shape.height == 1) && storage.layout == program::Layout::Nhwc) {
        return rowBytesOf(operand.view);
    }
    const Range first = storageRows(workload, operand, {0, 1});
    return {{first.begin * storage.rowBytes, first.end * storage.rowBytes}, operand.rowStep * storage.rowBytes};
}

program::Kernel kernelFor(const Workload& workload, const Node& node, int member, OutputBox box, bool emittedAsRow,
                          const Locations& locations)
{
    program::Kernel kernel = {.arithmetic = node.member(member).arithmetic};
    const KernelPlacer placer(workload, node, box, locations, kernel);
    member == 0 ? placer.placeHead() : placer.placeLink(member);
    placer.placeOutput(member);
    if (emittedAsRow || node.isMatrixProduct()) {
        columnToRow(kernel);
    }
    if (workload.npu->capabilities().rearrangesOutputs()) {
        storeRearranged(kernel, node.outputOrder);
    }
    return kernel;
}

} // namespace weir::schedule
