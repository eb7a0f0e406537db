#include "report/executorch.h"
#include "report/json.h"

#include <cmath>

namespace weir::report {
namespace {

Json textOrNull(const std::string& text)
{
    return text.empty() ? Json() : Json(text);
}

Json delegateJson(const pte::Delegate& delegate)
{
    const bool isEthos = delegate.payload != nullptr;
    return {{"backend", delegate.backend},
            {"bytes", delegate.bytes},
            {"scratch_bytes", isEthos ? Json(delegate.scratchBytes) : Json()},
            {"constant_bytes", isEthos ? Json(delegate.constants->size()) : Json()},
            {"system", textOrNull(delegate.system)},
            {"memory_mode", textOrNull(delegate.memoryMode)},
            {"tosa_spec", textOrNull(delegate.tosaSpec)},
            {"compile_flags", textOrNull(delegate.compileFlags)}};
}

Json methodJson(const pte::Method& method)
{
    return {{"name", method.name},
            {"scratch_bytes", method.scratchBytes()},
            {"planned_bytes", method.plannedBytes()},
            {"planned_buffers", method.plannedBuffers},
            {"has_branches", method.hasBranches},
            {"delegates", arrayOf(method.delegates, delegateJson)}};
}

} // namespace

Json executorchJson(const Compilation& compilation)
{
    if (!compilation.isPte()) {
        return {};
    }
    const Model& model = *compilation.model;
    const pte::Part& part = *model.ptePart;
    const IdVector<OperatorId, Cycles> cycles = cyclesOfCalls(compilation);
    const auto callJson = [&](OperatorId id) {
        const pte::Call& call = part.callOf(id);
        return Json{{"kernel", textOrNull(call.kernel)},
                    {"delegate", call.delegate < 0 ? Json() : Json(call.delegate)},
                    {"cycles", isNpuOperator(model.operators[id]) ? Json(std::llround(cycles[id])) : Json()}};
    };
    return {{"method", part.method().name},
            {"delegate", part.soleCall ? Json(*part.delegateIndex()) : Json()},
            {"target_is_recorded", isShownAsRecorded(compilation)},
            {"calls", arrayOf(model.operators.ids(), callJson)},
            {"kernels", kernelsOf(model)},
            {"backends", backendsOf(model)},
            {"methods", arrayOf(*part.methods, methodJson)}};
}

} // namespace weir::report
