#pragma once

#include "npu/register_field.h"

/// The bit fields of registers and operation commands (docs/hardware/commands.md, sections 2, 3 and 7).
namespace weir::npu::u55 {

namespace field {

using namespace shared_field;

inline constexpr Field inputBits{"bits", 2, 2, Number, "8|16|32"};
inline constexpr Field outputBits{"bits", 1, 2, Number, "8|16|32"};
inline constexpr Field operandScaling{"operand scaling", 8, 2, Number, "factors|scale A|scale B"};
inline constexpr Field rounding{"rounding", 14, 2, Number, "double|truncate|natural"};

inline constexpr int tanhFunction = 3;
inline constexpr int sigmoidFunction = 4;
inline constexpr int firstTableFunction = 16;
inline constexpr Field function{"function", 0, 5, Number,
                                "clamp|||tanh|sigmoid||||||||||||"
                                "table 0|table 1|table 2|table 3|table 4|table 5|table 6|table 7"};
inline constexpr int int8Clip = 3;
inline constexpr Field clipType{"clip type", 12, 3, Number, "output||uint8|int8||int16"};

inline constexpr Field multiplier{"multiplier", 0, 32};
inline constexpr Field factor{"factor", 0, 16};

inline constexpr Field reversed{"reversed", 6, 1, Number, "no|yes"};
inline constexpr Field scalar{"scalar", 7, 1, Number, "no|yes"};

inline constexpr Field cores{"cores", 0, 1, MinusOne};

inline constexpr Field blockRows{"rows", 0, 5, MinusOne};
inline constexpr Field blockColumns{"columns", 0, 6, MinusOne};
inline constexpr Field blockChannels{"channels", 0, 7, MinusOne};
inline constexpr Field bank{"bank", 0, 6};
inline constexpr Field blockDependency{"blocks", 0, 2};
inline constexpr Field accumulators{"accumulators", 0, 2, Number, "32-bit|40-bit"};

inline constexpr Field internal{"SHRAM", 8, 1, Number, "no|yes"};
inline constexpr Field dmaMode{"mode", 9, 2, Number, "linear"};

inline constexpr Field poolMode{"mode", 0, 3, Number, "MAX|AVERAGE|REDUCE_SUM"};
inline constexpr Field elementwiseMode{"mode", 0, 6, Number, "MUL|ADD|SUB|MIN|MAX|LRELU|ABS|CLZ|SHR|SHL"};
inline constexpr Field unfinishedDmas{"unfinished", 0, 1};
inline constexpr Field unfinishedKernels{"unfinished", 0, 2};

} // namespace field
} // namespace weir::npu::u55
