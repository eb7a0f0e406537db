#include "analyse/model_size.h"

#include <set>

namespace weir::analyse {

ModelSize modelSizeOf(const program::Program& program, const Model& model)
{
    std::set<const Blob*> counted;
    const auto freshBytes = [&](const SharedBlob& blob) {
        return blob && counted.insert(blob.get()).second ? std::ssize(*blob) : 0;
    };
    ModelSize size;
    for (const program::Segment& segment : program.segments) {
        if (segment.onCpu()) {
            for (const TensorId input : model.operators[segment.cpuOperator].inputs) {
                size.cpuConstantBytes += model.tensors.has(input) ? freshBytes(model.tensors[input].data) : 0;
            }
        } else {
            size.constantBytes += freshBytes(segment.constants);
            size.streamBytes += std::ssize(segment.words) * Bytes{sizeof(std::uint32_t)};
        }
    }
    return size;
}

} // namespace weir::analyse
