#include "npu/npu.h"

#include "base/invariant.h"
#include "npu/u55/u55.h"

namespace weir::npu {

std::unique_ptr<const Npu> makeNpu(const Target& target)
{
    switch (target.accelerator) {
    case Accelerator::U55x32:
    case Accelerator::U55x64:
    case Accelerator::U55x128:
    case Accelerator::U55x256:
    case Accelerator::U65x256:
    case Accelerator::U65x512: return u55::makeU55(target);
    }
    breakInvariant("an accelerator belongs to no family");
}

} // namespace weir::npu
