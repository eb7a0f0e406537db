#include "npu/npu.h"

#include "base/invariant.h"
#include "npu/u55/u55.h"
#include "npu/u85/u85.h"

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
    case Accelerator::U85x128:
    case Accelerator::U85x256:
    case Accelerator::U85x512:
    case Accelerator::U85x1024:
    case Accelerator::U85x2048: return u85::makeU85(target);
    }
    breakInvariant("an accelerator belongs to no family");
}

} // namespace weir::npu
