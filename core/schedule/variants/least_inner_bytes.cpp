// At some time, each stripe needs all that it touches, which is nearly the whole of a tensor that it reads transposed.
// Meanwhile the other rolling buffers keep the rows under their readers' windows, and those that wait for a reader
// further down the run.

#include "schedule/variants/least_inner_bytes.h"

#include "schedule/stripe_kernel.h"
#include "schedule/tuning.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weir::schedule {
namespace {

/// For each buffer, its bytes if it keeps rows from one round to the next, and otherwise 0.
std::vector<Bytes> ringBytesOf(const Workload& workload, const Run& run)
{
    // How far ahead of the last node its rows are, as shares of the height.
    std::vector<double> newest(run.buffers.size());
    std::vector<double> oldest(run.buffers.size(), 1);
    for (int position = run.nodes.end; position-- > run.nodes.begin;) {
        const Node& node = workload.nodes[position];
        const double lead = node.kind == NodeKind::Kernel ? newest[run.indexOfBuffer(node.output.storage)] : 0;
        for (int role = 0; role < node.outputRole(); ++role) {
            if (const int buffer = run.indexOfBuffer(node.inputs[role].storage); buffer >= 0) {
                const bool slides = role == 0 && node.window.upscale == program::Upscale::None;
                const program::WindowAxis axis = slides ? node.window.y : program::WindowAxis();
                const double height = workload.storages[node.inputs[role].storage].shape.height;
                const double first = lead - axis.padBefore / height;
                oldest[buffer] = std::min(oldest[buffer], first);
                newest[buffer] = std::max(newest[buffer], first + (axis.extent() - axis.stride) / height);
            }
        }
    }
    std::vector<Bytes> rings(run.buffers.size());
    for (std::size_t buffer = 0; buffer < rings.size(); ++buffer) {
        const Storage& storage = workload.storages[run.buffers[buffer]];
        const Bytes kept = std::llround((newest[buffer] - oldest[buffer]) * storage.shape.height);
        if (storage.canRoll && !run.isAtAnEnd(storage) && kept > 0 && newest[buffer] < tuning::leadOfFinishedRing) {
            rings[buffer] = (kept + 1) * storage.rowBytes;
        }
    }
    return rings;
}

Bytes bytesUnderThinnestStripe(const Workload& workload, const Node& node, StorageId storage)
{
    const Range rows = node.canStripe ? Range{node.height() / 2, node.height() / 2 + 1} : Range{0, node.height()};
    ByteRange touched;
    for (int role = 0; role <= node.outputRole(); ++role) {
        if (const Operand& operand = node.operand(role); operand.storage == storage) {
            touched = touched.hull(storageBytes(workload, operand).of(rowsTouched(node, role, rows)));
        }
    }
    return touched.size();
}

} // namespace

Bytes leastInnerBytes(const Workload& workload, const Run& run)
{
    // The rings are no strict bound. With a cache, to miss a cascade that just fits costs only a little time.
    const std::vector<Bytes> rings =
        workload.hasCache() ? ringBytesOf(workload, run) : std::vector<Bytes>(run.buffers.size());
    Bytes mostBeyondRings = 0;
    for (int position = run.nodes.begin; position < run.nodes.end; ++position) {
        const Node& node = workload.nodes[position];
        Bytes beyond = 0;
        for (const StorageId id : node.touched) {
            if (node.kind == NodeKind::Kernel && !run.isAtAnEnd(workload.storages[id])) {
                beyond +=
                    std::max<Bytes>(bytesUnderThinnestStripe(workload, node, id) - rings[run.indexOfBuffer(id)], 0);
            }
        }
        mostBeyondRings = std::max(mostBeyondRings, beyond);
    }
    return std::reduce(rings.begin(), rings.end()) + mostBeyondRings;
}

} // namespace weir::schedule
