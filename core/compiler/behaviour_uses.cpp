#include "compiler/behaviour_uses.h"

#include "npu/kernel_behaviours.h"
#include "settings/behaviour_table.h"

namespace weir {

Behaviours behavioursOf(const Compilation& compilation)
{
    Behaviours used;
    for (const auto* uses : {&compilation.findings.unconfirmed, &compilation.findings.confirmed}) {
        for (const verify::UnconfirmedUse& use : *uses) {
            used.insert(behaviourNamed(use.name).value());
        }
    }
    const npu::Capabilities& capabilities = npu::capabilitiesOf(compilation.program.accelerator);
    for (const program::Segment& segment : compilation.program.segments) {
        for (const program::Command& command : segment.commands) {
            const auto* kernel = std::get_if<program::Kernel>(&command.action);
            if (kernel == nullptr) {
                continue;
            }
            const std::int64_t sharers = kernel->size.elements() / kernel->broadcast.of(kernel->size).elements();
            if (const auto one = npu::unnamedBehaviourOf(kernel->arithmetic, kernel->window, sharers, capabilities)) {
                used.insert(*one);
            }
            const program::FeatureMap& scalar = kernel->arithmetic.scalarIsFirst ? kernel->ifm : kernel->ifm2;
            if (capabilities.hasSymmetricOperands && kernel->arithmetic.scalar && scalar.zeroPoint != 0) {
                used.insert(Behaviour::ScalarZeroPoint);
            }
        }
    }
    // TOSA gives such a shift no result.
    if (compilation.isTosa()) {
        used.erase(Behaviour::ShiftOutOfRange);
    }
    return used;
}

Behaviours refutedBehavioursOf(const Compilation& compilation)
{
    Behaviours refuted = compilation.settings.effectiveProfile().refuted;
    const Behaviours used = refuted.empty() ? Behaviours() : behavioursOf(compilation);
    std::erase_if(refuted, [&](Behaviour behaviour) { return !used.contains(behaviour); });
    return refuted;
}

bool mayRelyOn(const Compilation& compilation, Behaviour behaviour)
{
    using enum Behaviour;
    const bool isAvoided = !compilation.isInspection && searchKeyOf(compilation.settings).avoids(behaviour);
    if (behaviour == AccumulatorHeadroom) {
        // Only the simulator adds up the weights.
        return !isAvoided && behavioursOf(compilation).contains(Int16NarrowAccumulators);
    }
    if (behaviour != OutputOverInput && behaviour != StaleRegisters && behaviour != DmaQueueDepth) {
        return behavioursOf(compilation).contains(behaviour);
    }
    return !isAvoided && compilation.analysis.totals.npuRegions > 0;
}

} // namespace weir
