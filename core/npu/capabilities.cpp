#include "npu/capabilities.h"

#include "npu/u55/capabilities.h"

namespace weir::npu {

const Capabilities& capabilitiesOf(Accelerator /*accelerator*/)
{
    return u55::familyCapabilities();
}

} // namespace weir::npu
