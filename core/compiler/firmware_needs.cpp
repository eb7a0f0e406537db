#include "compiler/firmware_needs.h"

#include "model/pte.h"

namespace weir {

Bytes plannedArenaBytes(const program::Program& program)
{
    return std::max(program.arenaBytes, program.cacheBytes);
}

Bytes leastRuntimeBytes(const program::Program& program, const cpu::RuntimeNeeds& runtime)
{
    return std::max<Bytes>(runtime.arena.leastBytes() - plannedArenaBytes(program), 0);
}

Bytes defaultRuntimeBytes(const program::Program& program, const cpu::RuntimeNeeds& runtime)
{
    return leastRuntimeBytes(program, runtime) + cpu::arenaMargin + runtime.arena.allowanceBytes;
}

Bytes methodMemoryBytes(const Model& model, const Settings& settings)
{
    const bool isMethod = model.ptePart && !model.ptePart->soleCall;
    return isMethod ? model.ptePart->method().plannedBytes() + settings.runtimeAllowance.value_or(0) : 0;
}

bool isInSram(const Target& target, int port)
{
    return target.mode() == MemoryMode::SramOnly || target.ports[port].kind == MemoryKind::Sram;
}

Bytes bytesInSram(const Target& target, Bytes arenaBytes, Bytes cacheBytes, Bytes fileBytes)
{
    const bool hasCache = target.mode() == MemoryMode::DedicatedSram && isInSram(target, target.cachePort);
    return (isInSram(target, target.arenaPort) ? arenaBytes : 0) + (hasCache ? cacheBytes : 0) +
           (isInSram(target, target.constantsPort) ? fileBytes : 0);
}

FirmwareNeeds firmwareNeedsOf(const Model& model, const program::Program& program, const cpu::RuntimeNeeds& runtime,
                              Bytes fileBytes, Cycles npuCycles, const Settings& settings)
{
    const Target& target = settings.target;
    // With separate regions there is no TFLite Micro, and the application holds the inputs and outputs. ExecuTorch
    // gives a delegate just its scratch.
    Bytes arenaBytes = program.arenaBytes;
    if (program.separateIo) {
        arenaBytes += program.separateBytes(model, &program::Segment::inputs) +
                      program.separateBytes(model, &program::Segment::outputs);
    } else if (model.dialect == Dialect::Tflite) {
        arenaBytes =
            plannedArenaBytes(program) + settings.runtimeAllowance.value_or(defaultRuntimeBytes(program, runtime));
    }
    return {.limitedBytes = target.mode() == MemoryMode::DedicatedSram ? program.cacheBytes : program.arenaBytes,
            .tensorArenaBytes = arenaBytes,
            .sramBytes =
                bytesInSram(target, arenaBytes + methodMemoryBytes(model, settings), program.cacheBytes, fileBytes),
            .flashBytes = fileBytes,
            .npuSeconds = npuCycles / target.clockHz,
            .cpu = cpu::timeOf(model, program.cpuOperators(), settings.effectiveCpu())};
}

} // namespace weir
