// Liveness by the byte. Each stripe touches one range of each of its buffers. At any step, a buffer's live bytes are
// those between what has been touched so far and what is still to be. A buffer that lives only inside the run, and
// never all at once, is folded into a ring as long as its largest live range. A sweep over the steps then gives, for
// each pair of buffers, the least distance between their bases at which live bytes never meet.

#include "schedule/variants/liveness.h"

#include "schedule/stripe_kernel.h"
#include "schedule/tuning.h"
#include "schedule/wraps.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace weir::schedule {
namespace {

/// The operands of a kernel that lie in the run's buffers.
struct NodeUses {
    struct Use {
        int role = 0;
        int buffer = 0;
        RowBytes rows;
    };
    std::array<Use, mostOperands> uses;
    std::size_t count = 0;
};

std::vector<NodeUses> usesIn(const Workload& workload, const Run& run)
{
    std::vector<NodeUses> all(run.nodes.size());
    for (int position = run.nodes.begin; position < run.nodes.end; ++position) {
        const Node& node = workload.nodes[position];
        auto& [uses, count] = all[position - run.nodes.begin];
        for (int role = 0; role <= node.outputRole() && node.kind == NodeKind::Kernel; ++role) {
            if (const Operand& operand = node.operand(role); exists(operand.storage)) {
                uses.at(count++) = {role, run.indexOfBuffer(operand.storage), storageBytes(workload, operand)};
            }
        }
    }
    return all;
}

} // namespace

Liveness::Liveness(const Workload& workload, const Run& run, const std::vector<Stripe>& stripes)
    : m_slides(workload.settings.allows(Technique::Overlay)), m_steps(static_cast<int>(stripes.size())),
      m_atStart(run.buffers.size()), m_atEnd(run.buffers.size()), m_slots(run.buffers.size()),
      m_sizes(run.buffers.size()), m_nodeSteps(run.nodes.size())
{
    for (std::size_t buffer = 0; buffer < run.buffers.size(); ++buffer) {
        const Storage& storage = workload.storages[run.buffers[buffer]];
        m_sizes[buffer] = storage.bytes;
        m_atStart[buffer] = run.isLiveIn(storage) ? storage.liveBefore(run.nodes.begin) : ByteRange();
        m_atEnd[buffer] = run.isLiveOut(storage) ? storage.liveBefore(run.nodes.end) : ByteRange();
    }
    recordTouches(workload, run, stripes);
    widenToLiveBytes();
    foldIntoBuffers(workload, run);
    const auto nodes = std::span(workload.nodes).subspan(run.nodes.begin, run.nodes.size());
    if (std::ranges::any_of(nodes, &Node::needsRoomForDriver)) {
        leaveRoomForDriver(workload, run, stripes);
    }
}

void Liveness::recordTouches(const Workload& workload, const Run& run, const std::vector<Stripe>& stripes)
{
    const std::vector<NodeUses> usesByNode = usesIn(workload, run);
    m_touches.reserve(
        std::transform_reduce(stripes.begin(), stripes.end(), m_sizes.size(), std::plus(),
                              [&](const Stripe& one) { return usesByNode[one.node - run.nodes.begin].count; }));
    for (int step = 0; step < m_steps; ++step) {
        const Stripe& stripe = stripes[step];
        const Node& node = workload.nodes[stripe.node];
        Range& steps = m_nodeSteps[stripe.node - run.nodes.begin];
        steps = steps.hull({step, step + 1});
        if (node.kind != NodeKind::Kernel) {
            for (int buffer = 0; buffer < static_cast<int>(m_sizes.size()); ++buffer) {
                m_touches.push_back({step, buffer, {0, m_sizes[buffer]}});
            }
            continue;
        }
        const auto first = std::ssize(m_touches);
        const NodeUses& uses = usesByNode[stripe.node - run.nodes.begin];
        for (const NodeUses::Use& use : std::span(uses.uses).first(uses.count)) {
            const ByteRange bytes = use.rows.of(rowsTouched(node, use.role, stripe.rows));
            if (const auto same =
                    std::ranges::find(m_touches.begin() + first, m_touches.end(), use.buffer, &Touch::buffer);
                same != m_touches.end()) {
                same->during = same->during.hull(bytes);
            } else {
                m_touches.push_back({step, use.buffer, bytes});
            }
        }
    }
}

/// A byte is live if it lies among those touched so far, and among those still to be touched.
void Liveness::widenToLiveBytes()
{
    std::vector<ByteRange> toCome = m_atEnd;
    for (std::size_t index = m_touches.size(); index-- > 0;) {
        Touch& touch = m_touches[index];
        touch.after = toCome[touch.buffer];
        toCome[touch.buffer] = toCome[touch.buffer].hull(touch.during);
    }
    std::vector<ByteRange> soFar = m_atStart;
    for (Touch& touch : m_touches) {
        const ByteRange past = soFar[touch.buffer] = soFar[touch.buffer].hull(touch.during);
        touch.during = past.intersection(touch.after.hull(touch.during));
        // Without overlays, a buffer is kept whole even through moments at which it holds nothing.
        touch.after = m_slides || touch.after.empty() ? past.intersection(touch.after) : touch.during;
    }
    for (std::size_t buffer = 0; buffer < m_atStart.size() && m_slides; ++buffer) {
        m_atStart[buffer] = m_atStart[buffer].intersection(toCome[buffer]);
    }
}

void Liveness::foldIntoBuffers(const Workload& workload, const Run& run)
{
    std::vector<Bytes> spans(m_sizes.size());
    for (const Touch& touch : m_touches) {
        spans[touch.buffer] = std::max(spans[touch.buffer], touch.during.size());
    }
    std::vector<Bytes> periods = m_sizes;
    for (std::size_t buffer = 0; buffer < spans.size(); ++buffer) {
        const Storage& storage = workload.storages[run.buffers[buffer]];
        const int rows = roundUp(static_cast<int>(spans[buffer] / storage.rowBytes), storage.slotMultiple);
        if (run.canRoll(storage) && rows < storage.shape.height) {
            m_slots[buffer] = rows;
            periods[buffer] = rows * storage.rowBytes;
            m_sizes[buffer] = roundUp(periods[buffer], alignment);
        }
    }
    const auto fold = [&](int buffer, ByteRange& live) {
        if (live.empty()) {
            live = {};
            return;
        }
        const Bytes begin = live.begin < periods[buffer] ? live.begin : live.begin % periods[buffer];
        const Bytes end = begin + live.size();
        live = m_slides && end <= periods[buffer] ? ByteRange{roundDown(begin, alignment), roundUp(end, alignment)}
                                                  : ByteRange{0, m_sizes[buffer]};
    };
    for (Touch& touch : m_touches) {
        fold(touch.buffer, touch.during);
        fold(touch.buffer, touch.after);
    }
    for (int buffer = 0; buffer < static_cast<int>(m_atStart.size()); ++buffer) {
        fold(buffer, m_atStart[buffer]);
    }
}

/// Other buffers may lie in that room, since gaps come from live bytes. It only keeps the region from ending there.
void Liveness::leaveRoomForDriver(const Workload& workload, const Run& run, const std::vector<Stripe>& stripes)
{
    for (const Stripe& stripe : stripes) {
        const Node& node = workload.nodes[stripe.node];
        if (!node.needsRoomForDriver) {
            continue;
        }
        for (const Operand* operand : {&node.inputs[0], &node.output}) {
            if (const int buffer = run.indexOfBuffer(operand->storage); buffer >= 0) {
                const int rows = rowsDriverExpects(workload, node, *operand, stripe.rows, m_slots[buffer]);
                const Bytes bytes = roundUp(rows * workload.storages[operand->storage].rowBytes, alignment);
                m_sizes[buffer] = std::max(m_sizes[buffer], bytes);
            }
        }
    }
}

template <typename Visit>
void Liveness::sweep(Visit visit) const
{
    std::vector<ByteRange> live = m_atStart;
    auto first = m_touches.begin();
    for (int step = 0; step < m_steps; ++step) {
        auto last = first;
        for (; last != m_touches.end() && last->step == step; ++last) {
            live[last->buffer] = last->during;
        }
        visit(step, live, std::span(first, last));
        for (; first != last; ++first) {
            live[first->buffer] = first->after;
        }
    }
}

allocate::Gaps Liveness::gaps() const
{
    const int buffers = static_cast<int>(m_sizes.size());
    const int nodes = static_cast<int>(m_nodeSteps.size());
    allocate::Gaps gaps(buffers + nodes);
    const auto separate = [&](int item, ByteRange bytes, int step, const std::vector<ByteRange>& live) {
        for (int other = 0; other < buffers; ++other) {
            if (other != item && !live[other].empty()) {
                gaps.keepApart(item, bytes, other, live[other]);
            }
        }
        for (int node = 0; node < nodes; ++node) {
            if (buffers + node != item && m_nodeSteps[node].contains(step)) {
                gaps.keepApart(item, bytes, buffers + node, {});
            }
        }
    };
    // A live range grows only when it is touched, so only then can a gap grow.
    sweep([&](int step, const std::vector<ByteRange>& live, std::span<const Touch> touches) {
        for (const Touch& touch : touches) {
            separate(touch.buffer, touch.during, step, live);
        }
        for (int node = 0; node < nodes; ++node) {
            if (m_nodeSteps[node].begin == step && !m_nodeSteps[node].empty()) {
                separate(buffers + node, {}, step, live);
            }
        }
    });
    for (int buffer = 0; buffer < buffers; ++buffer) {
        if (!m_atEnd[buffer].empty()) {
            separate(buffer, m_atEnd[buffer], m_steps, m_atEnd);
        }
    }
    return gaps;
}

std::vector<Liveness::Rectangle> Liveness::outline() const
{
    const int stepsPerPiece = std::max(1, ceilDiv(m_steps, tuning::rectanglesPerBuffer));
    std::vector<Rectangle> pieces;
    std::vector<int> newest(m_sizes.size(), -1);
    sweep([&](int step, const std::vector<ByteRange>& live, std::span<const Touch>) {
        for (int buffer = 0; buffer < static_cast<int>(live.size()); ++buffer) {
            if (live[buffer].empty()) {
                continue;
            }
            Rectangle* piece = newest[buffer] < 0 ? nullptr : &pieces[newest[buffer]];
            if (piece == nullptr || (m_slots[buffer] == 0 && piece->steps.size() >= stepsPerPiece)) {
                newest[buffer] = static_cast<int>(pieces.size());
                piece = &pieces.emplace_back(Rectangle{.buffer = buffer});
            }
            piece->steps = piece->steps.hull({step, step + 1});
            piece->bytes = piece->bytes.hull(live[buffer]);
        }
    });
    return pieces;
}

} // namespace weir::schedule
