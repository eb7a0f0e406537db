#pragma once

#include "graph/graph.h"
#include "npu/npu.h"
#include "settings/settings.h"

namespace weir::schedule {

enum class StorageId : std::int32_t {};

/// What is live of a storage at a node that touches it.
struct LivePart {
    int node = 0;
    ByteRange during;
    ByteRange after;
};

/// The bytes of one value, or of several that take turns in the same place.
struct Storage {
    Bytes bytes = 0; ///< When it is held whole.
    Bytes payloadBytes = 0;
    Extent shape;
    Bytes rowBytes = 0;
    program::Layout layout = program::Layout::Nhwc;
    bool couldUseBricks = false; ///< It is NHWC only to save their padding.
    bool canRoll = false;
    int slotMultiple = 1;      ///< Of a rolling buffer's rows, so that no row of a view wraps within itself.
    bool staysInArena = false; ///< The CPU or a later NPU region needs it, so it cannot live in the cache.
    bool isInput = false;
    bool isOutput = false;
    bool isState = false;
    bool isSeparate = false;       ///< It lies in the input or the output region, so the search does not place it.
    Bytes addressStep = alignment; ///< Its address is a multiple of this.
    /// From its first node to its last. It begins at -1 or ends past the last node if it outlives them.
    Range liveRange;
    std::vector<graph::ValueId> values;
    /// Empty unless it is written or read in parts, so that some of it is free at some cut.
    std::vector<LivePart> liveParts;

    /// Before a node, or after the last, within its live range.
    [[nodiscard]] ByteRange liveBefore(int node) const
    {
        const auto next = std::ranges::lower_bound(liveParts, node, {}, &LivePart::node);
        return next == liveParts.begin() ? ByteRange{0, bytes} : std::prev(next)->after;
    }

    [[nodiscard]] ByteRange liveDuring(int node) const
    {
        const auto next = std::ranges::lower_bound(liveParts, node, {}, &LivePart::node);
        return next != liveParts.end() && next->node == node ? next->during : liveBefore(node);
    }
};

/// A view, and where its rows lie among those of its storage.
struct Operand {
    graph::View view;
    StorageId storage = none<StorageId>; ///< None for a constant, or an absent operand.
    int firstRow = 0;
    int rowStep = 0; ///< 0 if the view does not follow the storage's rows.
    int rowSpan = 1; ///< The storage's rows that one row of the view covers.
    Bytes offsetInRow = 0;
};

enum class NodeKind { Kernel, Copy, Nop, Cpu };
enum class WeightRule { Free, Buffered, Direct };

/// Of a node, with the longest chain that any NPU has.
inline constexpr int mostOperands = 6;

/// An operation in its place in the order.
struct Node {
    NodeKind kind = NodeKind::Kernel;
    graph::OperationId operation = none<graph::OperationId>;
    int number = 0; ///< Among the program's operations, where its links follow it.
    const graph::Compute* compute = nullptr;
    program::Window window;
    std::vector<const graph::Compute*> links; ///< The rest of its chain.
    /// Two for its own kernel, and then for each link the one that is not handed on.
    std::vector<Operand> inputs = std::vector<Operand>(2);
    Operand output; ///< The last link's, if there are links.
    program::AxisOrder outputOrder = program::AxisOrder::Hwc;
    std::vector<StorageId> touched;
    bool axesSwapped = false; ///< It was one row and is now one column, so that stripes are always ranges of rows.
    bool canStripe = false;
    bool makesSingleRows = false;    ///< Its stride is beyond the hardware's, so each stripe is one row.
    bool isTakenApart = false;       ///< Its stride is too, but several kernels make a stripe (npu/wide_strides.h).
    bool canEmitAsRow = false;       ///< It is one column, which runs faster when it is emitted as one row.
    bool needsRoomForDriver = false; ///< The driver may misjudge where its operands end, if they wrap.
    int earliestRunStart = 0;        ///< No run that holds this node begins before that one.
    bool endsRun = false;            ///< By a pin.
    int pinnedRows = 0;
    WeightRule weightRule = WeightRule::Free;
    bool startsWithThinSlice = false; ///< Its first depth slice is one brick deep, whatever its blocks are.
    int weightMode = -1;              ///< If not -1, its weights have the streams of this mode of the NPU's.

    [[nodiscard]] int height() const { return output.view.size.height; }
    [[nodiscard]] int depth() const { return output.view.size.depth; }
    [[nodiscard]] bool hasWeights() const { return compute != nullptr && compute->filter != nullptr; }

    /// Its rows are a column here, and one row to the hardware.
    [[nodiscard]] bool isMatrixProduct() const
    {
        return compute != nullptr && compute->arithmetic.kind == program::KernelKind::MatrixProduct;
    }

    /// Its own kernel is member 0.
    [[nodiscard]] int memberCount() const { return 1 + static_cast<int>(links.size()); }
    [[nodiscard]] const graph::Compute& member(int index) const { return index == 0 ? *compute : *links[index - 1]; }

    /// An operand's role is its place among the inputs, or for the output their number.
    [[nodiscard]] int outputRole() const { return static_cast<int>(inputs.size()); }
    [[nodiscard]] const Operand& operand(int role) const { return role < outputRole() ? inputs[role] : output; }
    [[nodiscard]] Operand& operand(int role) { return role < outputRole() ? inputs[role] : output; }
};

struct PinFailure {
    Pin pin;
    std::string reason;
};

/// A graph as the search sees it: in order, with rows, layouts and shared storage settled.
struct Workload {
    std::shared_ptr<const graph::Graph> graph;
    SearchSettings settings;
    std::shared_ptr<const npu::Npu> npu;
    std::vector<Node> nodes;
    IdVector<StorageId, Storage> storages;
    IdVector<graph::ValueId, StorageId> storageOf;
    std::vector<PinFailure> pinFailures;

    [[nodiscard]] int nodeCount() const { return static_cast<int>(nodes.size()); }

    /// The position of the node that one of the program's operations is, or is a link of.
    [[nodiscard]] int nodeOf(program::OperationId operation) const
    {
        return static_cast<int>(std::ranges::upper_bound(nodes, indexOf(operation), {}, &Node::number) -
                                nodes.begin()) -
               1;
    }

    [[nodiscard]] bool hasCache() const { return settings.target.mode() == MemoryMode::DedicatedSram; }

    /// Whether no row of these nodes needs more than its own row of an input.
    [[nodiscard]] bool hasNoWindow(Range some) const
    {
        return std::all_of(nodes.begin() + some.begin, nodes.begin() + some.end,
                           [](const Node& node) { return node.window.y.extent() == 1; });
    }

    [[nodiscard]] bool startsRegion(int node) const { return node == 0 || nodes[node - 1].kind == NodeKind::Cpu; }

    /// Whether it takes none of the memory that the limit applies to, whatever the schedule.
    [[nodiscard]] bool alwaysSpills(const Storage& storage) const
    {
        return storage.isSeparate || (hasCache() && storage.staysInArena);
    }

    /// The region that the limit applies to.
    [[nodiscard]] int fastRegion() const { return hasCache() ? program::cacheRegion : program::arenaRegion; }
};

} // namespace weir::schedule
