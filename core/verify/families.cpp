#include "verify/families.h"

#include "verify/u55/judge.h"
#include "verify/u85/judge.h"

namespace weir::verify {

const NpuJudge& judgeOf(Accelerator accelerator)
{
    // Without a default, the build warns of an accelerator that has no judge.
    switch (accelerator) {
    case Accelerator::U55x32:
    case Accelerator::U55x64:
    case Accelerator::U55x128:
    case Accelerator::U55x256:
    case Accelerator::U65x256:
    case Accelerator::U65x512: return u55::judge();
    case Accelerator::U85x128:
    case Accelerator::U85x256:
    case Accelerator::U85x512:
    case Accelerator::U85x1024:
    case Accelerator::U85x2048: break;
    }
    return u85::judge();
}

} // namespace weir::verify
