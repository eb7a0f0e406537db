#include "lower/passes/to_graph.h"

#include <algorithm>
#include <set>

namespace weir::lower {
namespace {

template <typename T, typename Less>
class Interner {
public:
    void unify(std::shared_ptr<const T>& item)
    {
        if (item) {
            item = *m_items.insert(item).first;
        }
    }

private:
    std::set<std::shared_ptr<const T>, Less> m_items;
};

struct BlobOrder {
    bool operator()(const SharedBlob& a, const SharedBlob& b) const { return a != b && *a < *b; }
};

struct FilterOrder {
    bool operator()(const weights::SharedFilter& a, const weights::SharedFilter& b) const
    {
        return a != b && std::tie(a->outputs, a->height, a->width, a->inputs, a->values) <
                             std::tie(b->outputs, b->height, b->width, b->inputs, b->values);
    }
};

class GraphCompactor {
public:
    explicit GraphCompactor(WorkingGraph& working) : m_working(working), m_ids(working.values.size(), none<ValueId>)
    {
        graph.operations.reserve(working.operations.size());
    }

    void keep(ValueId& id)
    {
        if (!exists(id)) {
            return;
        }
        if (!exists(m_ids[id])) {
            const auto fresh = static_cast<ValueId>(graph.values.count());
            const SharedBlob constant = m_working.values[id].constant;
            m_ids[id] = constant ? m_constants.emplace(constant, fresh).first->second : fresh;
            if (m_ids[id] == fresh) {
                graph.values.add(withoutRepeats(std::move(m_working.values[id])));
            }
        }
        id = m_ids[id];
    }

    void add(WorkingOperation source)
    {
        Operation& operation = graph.operations.emplace_back();
        operation.operators = std::move(source.operators);
        if (auto* kernel = std::get_if<Compute>(&source.work)) {
            const auto keepView = [&](View& view) {
                keep(view.value);
                giveDenseStrides(view);
            };
            std::ranges::for_each(kernel->inputs, keepView);
            keepView(kernel->output);
            m_filters.unify(kernel->filter);
            m_tables.unify(kernel->table);
            operation.work = std::move(*kernel);
        } else if (auto* move = std::get_if<Move>(&source.work)) {
            keep(move->source);
            keep(move->destination);
            operation.work = Copy{move->source, move->destination};
        } else if (auto* copy = std::get_if<Copy>(&source.work)) {
            keep(copy->source);
            keep(copy->lookup.value().indices);
            keep(copy->destination);
            operation.work = *copy;
        } else {
            auto& call = std::get<CpuCall>(source.work);
            std::ranges::for_each(call.inputs, [&](ValueId& id) { keep(id); });
            std::ranges::for_each(call.outputs, [&](ValueId& id) { keep(id); });
            const SourceOperator& op = m_working.sources[operation.operators.front()];
            call.isPure = !op.mustRun && !op.hasSideEffects && m_working.subgraphCount == 1 &&
                          call.outputs.size() == op.outputs.size();
            operation.work = std::move(call);
        }
    }

    Graph graph;

private:
    static Value withoutRepeats(Value value)
    {
        std::set<TensorId> seen;
        std::erase_if(value.tensors, [&](TensorId id) { return !seen.insert(id).second; });
        return value;
    }

    /// The stride of an axis of size 1 means nothing. This makes equal views compare equal.
    static void giveDenseStrides(View& view)
    {
        const Extent size = view.size;
        if (size.width == 1) {
            view.strideX = size.depth * program::bytesOf(view.type);
        }
        if (size.height == 1) {
            view.strideY = size.width * std::abs(view.strideX);
        }
    }

    WorkingGraph& m_working;
    IdVector<ValueId, ValueId> m_ids;
    std::map<SharedBlob, ValueId, BlobOrder> m_constants;
    Interner<weights::Filter, FilterOrder> m_filters;
    Interner<Blob, BlobOrder> m_tables;
};

} // namespace

void shareFilters(Graph& graph, const Graph& other)
{
    Interner<weights::Filter, FilterOrder> filters;
    for (const Operation& operation : other.operations) {
        if (const auto* kernel = std::get_if<Compute>(&operation.work)) {
            weights::SharedFilter known = kernel->filter;
            filters.unify(known);
        }
    }
    for (Operation& operation : graph.operations) {
        if (auto* kernel = std::get_if<Compute>(&operation.work)) {
            filters.unify(kernel->filter);
        }
    }
}

Graph toGraph(WorkingGraph working)
{
    GraphCompactor compactor(working);
    for (ValueId id : working.values.ids()) {
        if (working.values[id].isInput || working.values[id].isState) {
            compactor.keep(id);
        }
    }
    for (WorkingOperation& source : working.operations) {
        compactor.add(std::move(source));
    }
    for (ValueId id : working.values.ids()) {
        if (working.values[id].isOutput) {
            compactor.keep(id);
        }
    }
    return std::move(compactor.graph);
}

} // namespace weir::lower
