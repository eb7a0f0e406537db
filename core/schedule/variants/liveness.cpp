// Liveness by the byte. Each stripe touches one range of each of its buffers. At any step, a buffer's live bytes are
// those between what has been touched so far and what is still to be. A buffer that lives only inside the run, and
// never all at once, is folded into a ring as long as its largest live range. A sweep over the steps then gives, for
// each pair of buffers, the least distance between their bases at which live bytes never meet.

#include "schedule/variants/liveness.h"

#include "schedule/stripe_kernel.h"
#include "schedule/tuning.h"
#include "schedule/wraps.h"

#include <algorithm>
#include <span>

namespace weir::schedule {

Liveness::Liveness(const Workload& workload, const Run& run, const std::vector<Stripe>& stripes)
    : m_slides(workload.settings.allows(Technique::Overlay)), m_steps(static_cast<int>(stripes.size())),
      m_slots(run.buffers.size()), m_nodeSteps(run.nodes.size())
{
    for (const StorageId id : run.buffers) {
        const Storage& storage = workload.storages[id];
        m_sizes.push_back(storage.bytes);
        m_atStart.push_back(run.isLiveIn(storage) ? storage.liveBefore(run.nodes.begin) : ByteRange());
        m_atEnd.push_back(run.isLiveOut(storage) ? storage.liveBefore(run.nodes.end) : ByteRange());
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
    std::vector<std::array<int, mostOperands>> buffersOfNode(run.nodes.size());
    for (int position = run.nodes.begin; position < run.nodes.end; ++position) {
        const Node& node = workload.nodes[position];
        for (int role = 0; role <= node.outputRole(); ++role) {
            buffersOfNode[position - run.nodes.begin][role] = run.indexOfBuffer(node.operand(role).storage);
        }
    }
    m_touches.reserve(stripes.size() * 2);
    for (int step = 0; step < m_steps; ++step) {
        const Stripe& stripe = stripes[step];
        const Node& node = workload.nodes[stripe.node];
        Range& steps = m_nodeSteps[stripe.node - run.nodes.begin];
        steps = steps.hull({step, step + 1});
        const std::size_t first = m_touches.size();
        const auto touch = [&](int buffer, ByteRange bytes) {
            for (std::size_t index = first; index < m_touches.size(); ++index) {
                if (m_touches[index].buffer == buffer) {
                    m_touches[index].during = m_touches[index].during.hull(bytes);
                    return;
                }
            }
            m_touches.push_back({step, buffer, bytes, {}});
        };
        if (node.kind != NodeKind::Kernel) {
            for (int buffer = 0; buffer < static_cast<int>(m_sizes.size()); ++buffer) {
                touch(buffer, {0, m_sizes[buffer]});
            }
            continue;
        }
        for (int role = 0; role <= node.outputRole(); ++role) {
            const Operand& operand = node.operand(role);
            if (exists(operand.storage)) {
                const Range rows = rowsTouched(node, role, stripe.rows);
                touch(buffersOfNode[stripe.node - run.nodes.begin][role], storageBytes(workload, operand, rows));
            }
        }
    }
}

/// A byte is live if it lies among those touched so far, and among those still to be touched.
void Liveness::widenToLiveBytes()
{
    std::vector<ByteRange> toCome = m_atEnd;
    std::vector<ByteRange> fromHere(m_touches.size());
    for (std::size_t index = m_touches.size(); index-- > 0;) {
        Touch& touch = m_touches[index];
        touch.after = toCome[touch.buffer];
        fromHere[index] = toCome[touch.buffer] = toCome[touch.buffer].hull(touch.during);
    }
    std::vector<ByteRange> soFar = m_atStart;
    for (std::size_t index = 0; index < m_touches.size(); ++index) {
        Touch& touch = m_touches[index];
        const ByteRange past = soFar[touch.buffer] = soFar[touch.buffer].hull(touch.during);
        touch.during = past.intersection(fromHere[index]);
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
        if (storage.canRoll && !run.isLiveIn(storage) && !run.isLiveOut(storage) && rows < storage.shape.height) {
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
