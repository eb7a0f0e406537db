#include "npu/capabilities.h"

#include "npu/npu.h"

namespace weir::npu {

const Capabilities& capabilitiesOf(Accelerator accelerator)
{
    return makeNpu({.accelerator = accelerator})->capabilities();
}

} // namespace weir::npu
