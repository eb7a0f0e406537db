#pragma once

#include "npu/register_field.h"
#include "program/command.h"

/// The bit fields of registers and operation commands (docs/hardware/u85/commands.md).
namespace weir::npu::u85 {

/// Where a feature map lies, in the order of the field's values.
enum class Storage : std::uint8_t { Tiles, StackedTiles, Chained, None };

/// What the values of some fields stand for. A value without a name in its field is never looked up.
inline constexpr std::array roundingByValue = {program::Rounding::Double,           program::Rounding::Natural,
                                               program::Rounding::DoubleAsymmetric, program::Rounding::Symmetric,
                                               program::Rounding::Truncate,         program::Rounding::Floor};

inline constexpr auto orderByValue = [] {
    using enum program::AxisOrder;
    return std::array{Hwc, Whc, Hcw, Wch, Hwc, Hwc, Chw, Cwh};
}();

inline constexpr auto tableFormatByValue = [] {
    using enum program::TableFormat;
    return std::array{Implied, UInt8,    Implied, Implied,   Int8,  Int8To16,
                      Implied, Int8To32, Int16,   Int16To32, Curve, Curve};
}();

inline constexpr std::array<program::MicroBlockShape, 6> microBlockByValue = {
    {{1, 1}, {1, 2}, {1, 4}, {2, 2}, {2, 4}, {4, 4}}};

namespace field {

using namespace shared_field;

inline constexpr Field inputBits{"bits", 2, 2, Number, "8|16|32|64"};
inline constexpr Field outputBits{"bits", 1, 2, Number, "8|16|32|64"};
inline constexpr Field reversal{"reversal", 9, 2, Number, "none|rows|columns|channels"};
inline constexpr Field transposition{"order", 11, 3, Number, "HWC|WHC|HCW|WCH|||CHW|CWH"};
inline constexpr Field storage{"storage", 14, 2, Number, "2x2 tiles|3x1 tiles|chained|none"};

inline constexpr Field multiplier{"multiplier", 0, 31};
inline constexpr Field roundingOffset{"rounding offset", 38, 5};
inline constexpr int largestRoundingOffset = 30;
inline constexpr Field rounding{"rounding", 45, 3, Number, "double|natural|double asymmetric|symmetric|truncate|floor"};
inline constexpr Field operandRounding{"rounding", 45, 1, Number, "double|natural"};
inline constexpr Field scalarValue{"value", 0, 32, Signed};
inline constexpr Field scalar{"scalar", 3, 1, Number, "no|yes"};

inline constexpr int tanhFunction = 10;
inline constexpr int sigmoidFunction = 11;
inline constexpr Field function{"table", 0, 5, Number,
                                "none|uint8|||int8|int8 to int16||int8 to int32|int16|int16 to int32|tanh|sigmoid"};
inline constexpr Field tableNumber{"number", 5, 3};
inline constexpr Field noClamp{"clamp", 12, 1, Number, "yes|no"};

inline constexpr Field fastWeights{"format", 0, 1, Number, "standard|fast"};
inline constexpr Field sparseWeights{"sparsity", 4, 1, Number, "none|2:4"};

inline constexpr Field blockRows{"rows", 0, 7, MinusOne};
inline constexpr Field blockColumns{"columns", 0, 7, MinusOne};
inline constexpr Field blockChannels{"channels", 0, 10, MinusOne};
inline constexpr Field blockDependency{"blocks", 0, 3};
inline constexpr Field accumulators{"accumulators", 0, 2, Number, "32-bit|48-bit"};
inline constexpr Field sumsStart{"start", 4, 2, Number, "reset|kept|IFM2"};
inline constexpr Field keepsSums{"output", 6, 1, Number, "on|off"};
inline constexpr Field microBlock{"micro-block", 8, 3, Number, "1x1|1x2|1x4|2x2|2x4|4x4"};

inline constexpr Field resizeDenominator{"denominator", 0, 11, MinusOne};
inline constexpr Field resizeOffset{"offset", 0, 12, Signed};
inline constexpr Field stepWhole{"step", 32, 4};
inline constexpr Field stepRemainder{"its remainder", 0, 11};
inline constexpr Field blockStepWhole{"block step", 36, 11};
inline constexpr Field blockStepRemainder{"its remainder", 16, 11};

inline constexpr Field internal{"table memory", 8, 1, Number, "no|yes"};
inline constexpr Field dmaMode{"mode", 9, 2, Number, "linear|2D|3D"};
inline constexpr Field indexed{"indexed", 11, 1, Number, "no|yes"};
inline constexpr Field largestIndex{"index", 0, 31};

inline constexpr Field weightSource{"weights", 0, 1, Number, "stream|IFM2"};
inline constexpr Field poolMode{"mode", 0, 3, Number, "MAX|AVERAGE|REDUCE_SUM|SUM|NONE|MIN|ARGMAX_X|ARGMAX_Y"};
inline constexpr Field elementwiseMode{"mode", 0, 6, Number,
                                       "MUL|ADD|SUB|MIN|MAX|LRELU|ABS|CLZ|SHR|SHL|LSR|DIV|||||"
                                       "CMP_EQ|CMP_NE|CMP_GE|CMP_GT||||||||||||||AND|OR|XOR|NOT||||||AND_NOT"};
inline constexpr Field resizeMode{"mode", 0, 2, Number, "BILINEAR|REPLICATE|NEAREST"};
inline constexpr Field unfinishedDmas{"unfinished", 0, 2};
inline constexpr Field unfinishedKernels{"unfinished", 0, 1};
inline constexpr Field condition{"when", 32, 1, Number, "always|flag set"};
inline constexpr Field branchTarget{"byte", 0, 32};

} // namespace field
} // namespace weir::npu::u85
