#include "npu/capabilities.h"

#include "npu/npu.h"

namespace weir::npu {

const Capabilities& capabilitiesOf(Accelerator accelerator)
{
    return makeNpu({.accelerator = accelerator})->capabilities();
}

std::vector<Family> families()
{
    return {{"U55 and U65", &capabilitiesOf(Accelerator::U55x256)}, {"U85", &capabilitiesOf(Accelerator::U85x256)}};
}

} // namespace weir::npu
