#include "weights/instruction_set.h"

namespace weir::weights {

InstructionSet fastestInstructions()
{
#ifdef WEIR_WITH_AVX2
    // The first two generations of Zen have PEXT, but take longer over it than the portable code does.
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && !__builtin_cpu_is("amdfam17h")) {
        return InstructionSet::Avx2;
    }
#endif
    return InstructionSet::Portable;
}

} // namespace weir::weights
