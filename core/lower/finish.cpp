#include "lower/finish.h"

#include <algorithm>
#include <set>

namespace weir::lower {
namespace {

template <typename T, typename Less>
class Pool {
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

class Finisher {
public:
    explicit Finisher(Draft& draft) : m_draft(draft), m_ids(draft.values.size(), none<ValueId>) {}

    void keep(ValueId& id)
    {
        if (!exists(id)) {
            return;
        }
        if (!exists(m_ids[id])) {
            const auto fresh = static_cast<ValueId>(graph.values.count());
            const SharedBlob constant = m_draft.values[id].constant;
            m_ids[id] = constant ? m_constants.emplace(constant, fresh).first->second : fresh;
            if (m_ids[id] == fresh) {
                graph.values.add(withoutRepeats(std::move(m_draft.values[id])));
            }
        }
        id = m_ids[id];
    }

    void add(Step step)
    {
        Operation& operation = graph.operations.emplace_back();
        operation.operators = std::move(step.operators);
        if (auto* kernel = std::get_if<Compute>(&step.work)) {
            for (View* view : {&kernel->input, &kernel->secondInput, &kernel->output}) {
                keep(view->value);
                giveDenseStrides(*view);
            }
            m_filters.unify(kernel->filter);
            m_tables.unify(kernel->table);
            operation.work = std::move(*kernel);
        } else if (auto* move = std::get_if<Move>(&step.work)) {
            keep(move->source);
            keep(move->destination);
            operation.work = Copy{move->source, move->destination};
        } else {
            auto& call = std::get<CpuCall>(step.work);
            std::ranges::for_each(call.inputs, [&](ValueId& id) { keep(id); });
            std::ranges::for_each(call.outputs, [&](ValueId& id) { keep(id); });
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
        if (view.size.width == 1) {
            view.strideX = view.size.depth * program::bytesOf(view.type);
        }
        if (view.size.height == 1) {
            view.strideY = view.size.width * std::abs(view.strideX);
        }
    }

    Draft& m_draft;
    IdVector<ValueId, ValueId> m_ids;
    std::map<SharedBlob, ValueId, BlobOrder> m_constants;
    Pool<weights::Filter, FilterOrder> m_filters;
    Pool<Blob, BlobOrder> m_tables;
};

} // namespace

Graph finish(Draft draft)
{
    Finisher finisher(draft);
    for (ValueId id : draft.values.ids()) {
        if (draft.values[id].isInput || draft.values[id].isState) {
            finisher.keep(id);
        }
    }
    for (Step& step : draft.steps) {
        finisher.add(std::move(step));
    }
    for (ValueId id : draft.values.ids()) {
        if (draft.values[id].isOutput) {
            finisher.keep(id);
        }
    }
    return std::move(finisher.graph);
}

} // namespace weir::lower
