#pragma once

#include "reference/fixed_point.h"

#include <array>
#include <functional>

/// The tables and fixed-point curves of TensorFlow Lite's activation functions.
namespace weir::reference {

/// A function of int16, given at every 128th input.
using Knots = std::array<std::int16_t, 513>;

[[nodiscard]] int interpolate(const Knots& knots, int input);

/// The knots of a real function between two int16 tensors.
[[nodiscard]] Knots knotsOf(const std::function<float(float)>& function, const Tensor& input, const Tensor& output);

/// The knots of an int16 EXP, LOG or RSQRT.
[[nodiscard]] Knots knotsOf(OpCode code, const Tensor& input, const Tensor& output);

/// The two tables of an int16 SOFTMAX: e^x from -10 to 0, and 1 / (1 + x) from 0 to 1.
[[nodiscard]] const Knots& softmaxExponentialKnots();
[[nodiscard]] const Knots& softmaxReciprocalKnots();

/// What takes an int16 SOFTMAX's differences to the units of its first table.
[[nodiscard]] Multiplier softmaxInt16Multiplier(float inputScale, float beta);

/// An 8-bit SOFTMAX's exponentials, with 31 fraction bits. Entry i is for an input 255 - i below its row's maximum.
[[nodiscard]] std::array<std::int32_t, 256> softmaxExponentials(float inputScale, float beta);

/// What takes the input of an int16 TANH or LOGISTIC to the units of the two curves below, with scaleNatural().
[[nodiscard]] Multiplier curveInputMultiplier(float inputScale);

/// From units of 1/12288 to units of 1/32768.
[[nodiscard]] int tanhCurve(std::int64_t input);
[[nodiscard]] int sigmoidCurve(std::int64_t input);

/// Both interpolate the sigmoid from 0 on, in steps of 1/24 and in units of 1/65536.
using SigmoidKnots = std::array<std::int64_t, 256>;
[[nodiscard]] const SigmoidKnots& sigmoidKnots();

/// Close to 2^20 / sqrt(value), for a positive value of up to 16 bits.
[[nodiscard]] std::int64_t inverseSquareRoot(int value);

} // namespace weir::reference
