#include "isa/program.h"

#include <algorithm>

namespace weir::isa {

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

} // namespace weir::isa
