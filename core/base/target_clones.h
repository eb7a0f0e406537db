#pragma once

// The weight encoder has a choice of its own (weights/instructions.h), because it needs BMI2 and tests must reach both
// of its paths.
#if defined(WEIR_TARGET_CLONES) && defined(__x86_64__) && defined(__ELF__)
/// Builds a function for AVX2 as well, and picks at run time. It is for integer loops, whose results cannot differ.
#define WEIR_FOR_EACH_TARGET __attribute__((target_clones("avx2", "default")))
#else
#define WEIR_FOR_EACH_TARGET
#endif
