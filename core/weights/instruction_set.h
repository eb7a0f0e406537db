#pragma once

#if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)
/// Compiles a function, and all that it calls, for InstructionSet::Avx2.
#define WEIR_WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt"), flatten))
#endif

namespace weir::weights {

/// What the encoder's inner loops may use. Both give the same bytes.
enum class InstructionSet { Portable, Avx2 };

/// The best that this processor has.
[[nodiscard]] InstructionSet fastestInstructions();

/// Runs `work`, whose loops the compiler may then vectorise with those instructions.
template <typename Work>
auto compiledFor([[maybe_unused]] InstructionSet instructions, Work work)
{
#ifdef WEIR_WITH_AVX2
    if (instructions == InstructionSet::Avx2) {
        return [&]() WEIR_WITH_AVX2 { return work(); }();
    }
#endif
    return work();
}

} // namespace weir::weights
