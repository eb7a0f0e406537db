#include "program/program.h"

#include <algorithm>

namespace weir::program {

std::set<OperatorId> Program::cpuOperators() const
{
    std::set<OperatorId> operators;
    for (const Segment& segment : segments) {
        if (segment.onCpu()) {
            operators.insert(segment.cpuOperator);
        }
    }
    return operators;
}

int Program::segmentOf(int fileOperator) const
{
    const auto found = std::ranges::find(segments, fileOperator, &Segment::fileOperator);
    return found == segments.end() ? -1 : static_cast<int>(found - segments.begin());
}

Bytes Program::separateBytes(const Model& model, std::vector<TensorId> Segment::* role) const
{
    Bytes end = 0;
    for (const Segment& segment : segments) {
        for (const TensorId id : segment.*role) {
            if (separateIo && offsets.contains(id) && !model.tensors[id].isVariable) {
                end = std::max(end, offsets.at(id) + model.tensors[id].bytes());
            }
        }
    }
    return roundUp(end, alignment);
}

} // namespace weir::program
