#include "verify/dataflow/memory_plan.h"

#include "model/pte.h"
#include "model/validate.h"

#include <algorithm>

namespace weir::verify {
namespace {

constexpr UnconfirmedBehaviour unguardedState{
    "unguarded-state", "A CPU operator runs after the last NPU operator, so TFLite Micro may put that operator's work "
                       "buffers on the model's state."};

ByteRange plannedBytes(const Model& compiled, const CompiledFile& file, TensorId id)
{
    const auto offset = file.offsets.find(id);
    return offset == file.offsets.end() ? ByteRange{}
                                        : ByteRange{offset->second, offset->second + compiled.tensors[id].bytes()};
}

void checkNpuOperands(const Model& compiled, const CompiledFile& file, const CommandStream& stream, FindingsLog& log)
{
    for (const TensorId id : stream.operands) {
        if (!exists(id) || compiled.tensors[id].isConstant() || compiled.tensors[id].bytes() == 0 ||
            stream.separateInputs.contains(id) || stream.separateOutputs.contains(id)) {
            continue;
        }
        const ByteRange bytes = plannedBytes(compiled, file, id);
        if (bytes.empty()) {
            log.violation("plan", "The plan has no offset for {}, so the NPU cannot find it.", describe(compiled, id));
        } else if (bytes.begin % alignment != 0) {
            log.violation("plan", "The offset of {}, {}, is not a multiple of 16.", describe(compiled, id),
                          bytes.begin);
        } else if (bytes.end > stream.arenaBytes) {
            log.violation("plan", "The scratch tensor has {} bytes, and {} ends at {}.", stream.arenaBytes,
                          describe(compiled, id), bytes.end);
        }
    }
}

/// The tensors that are in use together must lie apart, except that those in `mayShare` may share among themselves.
void checkApart(const Model& compiled, const CompiledFile& file, const std::vector<TensorId>& tensors,
                const std::vector<TensorId>& mayShare, FindingsLog& log)
{
    struct PlannedTensor {
        ByteRange bytes;
        TensorId id;
        bool shares;
        auto operator<=>(const PlannedTensor&) const = default;
    };
    std::vector<PlannedTensor> placed;
    for (const auto* list : {&tensors, &mayShare}) {
        for (const TensorId id : *list) {
            if (const ByteRange bytes = plannedBytes(compiled, file, id); !bytes.empty()) {
                placed.push_back({bytes, id, list == &mayShare});
            }
        }
    }
    std::sort(placed.begin(), placed.end());
    std::array<const PlannedTensor*, 2> highest{}; // Of each list, the one that ends last.
    for (const PlannedTensor& next : placed) {
        for (const PlannedTensor* earlier : highest) {
            if (earlier != nullptr && earlier->id != next.id && !(earlier->shares && next.shares) &&
                earlier->bytes.overlaps(next.bytes)) {
                log.violation("plan", "The plan overlaps {} and {}, which are in use together.",
                              describe(compiled, earlier->id), describe(compiled, next.id));
                return;
            }
        }
        const PlannedTensor*& own = highest[next.shares ? 1 : 0];
        own = own == nullptr || next.bytes.end > own->bytes.end ? &next : own;
    }
}

/// ExecuTorch copies a delegate's tensors whole, to and from any offset of its scratch.
void checkScratchCopies(const Model& compiled, const CompiledFile& file, const CommandStream& stream, FindingsLog& log)
{
    const pte::Call& call = compiled.ptePart->callOf(OperatorId{stream.segment});
    const auto inputs = std::ssize(call.inputs);
    for (int i = 0; i < std::ssize(stream.operands); ++i) {
        const Tensor& copy = compiled.tensors[stream.operands[i]];
        const Tensor& original =
            compiled.ptePart->method().tensors[i < inputs ? call.inputs[i] : call.outputs[i - inputs]];
        if (copy.elements() != original.elements() || copy.bytes() != original.bytes()) {
            log.violation("plan", "The stream takes {} as {} elements in {} bytes, and the method's tensor is {} {}.",
                          copy.name, copy.elements(), copy.bytes(), nameOf(original.type), formatShape(original.shape));
        }
        if (const Bytes end = plannedBytes(compiled, file, stream.operands[i]).end; end > stream.arenaBytes) {
            log.violation("plan", "The scratch has {} bytes, and {} ends at {}.", stream.arenaBytes, copy.name, end);
        }
    }
    checkApart(compiled, file, {stream.operands.begin(), stream.operands.begin() + inputs}, {}, log);
}

void checkSeparateRegion(const Model& compiled, const SeparateTensors& tensors, FindingsLog& log)
{
    CompiledFile region;
    std::vector<TensorId> ids;
    for (const auto& [id, bytes] : tensors) {
        region.offsets[ids.emplace_back(id)] = bytes.begin;
        if (bytes.begin % alignment != 0) {
            log.violation("plan", "The offset of {}, {}, is not a multiple of 16.", describe(compiled, id),
                          bytes.begin);
        }
    }
    checkApart(compiled, region, ids, {}, log);
}

/// Scratch guards planned state only up to the last operator that lists it (container.md, section 5.4).
bool leavesStateUnguarded(const Model& compiled, const CompiledFile& file)
{
    const int count = compiled.subgraph(0).operators.count;
    if (file.streams.empty() || count == 0 || file.streamOf(OperatorId{count - 1}) != nullptr) {
        return false;
    }
    const auto isIn = [](const std::vector<TensorId>& ids, TensorId id) {
        return std::find(ids.begin(), ids.end(), id) != ids.end();
    };
    return std::any_of(file.offsets.begin(), file.offsets.end(), [&](const auto& planned) {
        return compiled.tensors[planned.first].isVariable && !isIn(compiled.outputs, planned.first) &&
               !isIn(compiled.operators[OperatorId{count - 1}].inputs, planned.first);
    });
}

void checkStatedShapes(const Model& compiled, FindingsLog& log)
{
    for (const OperatorId id : compiled.operators.ids()) {
        for (const TensorId output : compiled.operators[id].outputs) {
            const Tensor& tensor = compiled.tensors[output];
            if (tensor.statedShape && elementsOf(*tensor.statedShape) != tensor.elements()) {
                log.moveTo(indexOf(id), 0);
                log.violation("stale-shape", "TFLite Micro takes {} as the {} that the file states, and it is {}.",
                              describe(compiled, output), formatShape(*tensor.statedShape), formatShape(tensor.shape));
            }
        }
    }
}

/// Micro asks the first subgraph's entry of the same index whether another subgraph's state is planned.
void checkStateHasMemory(const Model& compiled, const CompiledFile& file, FindingsLog& log)
{
    for (const Subgraph& subgraph : compiled.furtherSubgraphs) {
        for (const TensorId id : subgraph.tensors) {
            if (compiled.tensors[id].isVariable && !file.offsets.contains(id) &&
                file.offsets.contains(TensorId{indexOf(id) - subgraph.tensors.first})) {
                log.moveTo(subgraph.operators.first, 0);
                log.violation("plan", "TFLite Micro takes {}, which is state, for planned, and gives it no memory.",
                              describe(compiled, id));
            }
        }
    }
}

} // namespace

void checkMemoryPlan(const Model& compiled, const CompiledFile& file, FindingsLog& log)
{
    log.moveTo(0, 0);
    for (int index = 0; index < compiled.subgraphCount() && !compiled.ptePart; ++index) {
        checkApart(compiled, file, compiled.subgraph(index).inputs, {}, log);
    }
    checkStatedShapes(compiled, log);
    checkStateHasMemory(compiled, file, log);
    for (const CommandStream& stream : file.streams) {
        log.moveTo(stream.segment, 0);
        (compiled.ptePart ? checkScratchCopies : checkNpuOperands)(compiled, file, stream, log);
        checkSeparateRegion(compiled, stream.separateInputs, log);
        checkSeparateRegion(compiled, stream.separateOutputs, log);
        if (const Accelerator first = file.streams.front().accelerator; stream.accelerator != first) {
            log.violation("stream-format", "The stream is for the {}, and the first for the {}.",
                          specOf(stream.accelerator).shortName, specOf(first).shortName);
        }
    }
    for (const OperatorId id : compiled.operators.ids()) {
        const Operator& op = compiled.operators[id];
        if (file.streamOf(id) == nullptr) {
            log.moveTo(indexOf(id), 0);
            checkApart(compiled, file, op.outputs, op.inputs, log);
        }
    }
    if (leavesStateUnguarded(compiled, file)) {
        log.use(unguardedState);
    }
}

} // namespace weir::verify
