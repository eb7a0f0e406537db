#include "match/ends.h"

#include "base/text.h"

#include <algorithm>

namespace weir::match {
namespace {

using Role = std::vector<TensorId> Subgraph::*;

/// Those that are most likely to be this end of the file: by name, then by position, then by shape alone.
std::vector<TensorId> likeliestFor(const Tensor& end, std::size_t position, const Model& source, const Subgraph& graph,
                                   Role role)
{
    std::vector<TensorId> alike;
    std::vector<TensorId> namesakes;
    for (const TensorId id : graph.tensors) {
        if (areAlike(end, source.tensors[id])) {
            alike.push_back(id);
            if (!end.name.empty() && end.name == source.tensors[id].name) {
                namesakes.push_back(id);
            }
        }
    }
    const std::vector<TensorId>& ends = graph.*role;
    if (namesakes.size() != 1 && position < ends.size() && areAlike(end, source.tensors[ends[position]])) {
        return {ends[position]};
    }
    return namesakes.empty() ? alike : namesakes;
}

} // namespace

bool areAlike(const Tensor& a, const Tensor& b)
{
    return a.shape == b.shape && a.type == b.type && a.scale() == b.scale() && a.zeroPoint() == b.zeroPoint();
}

Result<TensorTies> tieEnds(const Model& compiled, const Model& source)
{
    if (compiled.subgraphCount() != source.subgraphCount()) {
        return fail("it has {}, and the file {}", counted(source.subgraphCount(), "subgraph"),
                    compiled.subgraphCount());
    }
    TensorTies ties;
    for (int index = 0; index < compiled.subgraphCount(); ++index) {
        const Subgraph own = compiled.subgraph(index);
        const Subgraph theirs = source.subgraph(index);
        for (const Role role : {&Subgraph::inputs, &Subgraph::outputs}) {
            for (std::size_t position = 0; position < (own.*role).size(); ++position) {
                const TensorId id = (own.*role)[position];
                const Tensor& end = compiled.tensors[id];
                const std::vector<TensorId> likeliest = likeliestFor(end, position, source, theirs, role);
                if (likeliest.size() == 1) {
                    ties.emplace(id, likeliest.front());
                } else if (likeliest.empty() && index == 0) {
                    return fail("it has no tensor with the shape, type and quantisation of the file's {} {} ({} {})",
                                role == &Subgraph::inputs ? "input" : "output", inQuotes(end.name), nameOf(end.type),
                                formatShape(end.shape));
                }
            }
        }
    }
    return ties;
}

} // namespace weir::match
