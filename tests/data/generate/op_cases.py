"""Tiny cases of one operator, or of one pattern that a compiler fuses."""

from __future__ import annotations

from typing import Any

import numpy as np

from cases import Suite
from flat import Quant, Shape, options
from graph import Pair
from idioms import (
    ALL, BYTES, WIDE, alike, arg_max, extremum, int32_input, matmul, mirror_pad, pack, pad_hw, pad_with,
    positive_input, power_of_two_input, strided_slice, unpack,
)

SUITE = Suite(probing=True)
add = SUITE.add


def conv_case(name: str, purpose: str, shape: Shape, *args: Any, dtypes: str = "int8", **kwargs: Any) -> None:
    add(f"conv_{name}", purpose, lambda g: g.conv(g.input(*shape), *args, **kwargs), dtypes)


def dw_case(name: str, purpose: str, shape: Shape, *args: Any, dtypes: str = "int8", **kwargs: Any) -> None:
    add(f"dw_{name}", purpose, lambda g: g.depthwise(g.input(*shape), *args, **kwargs), dtypes)


def tconv_case(name: str, purpose: str, shape: Shape, *args: Any, dtypes: str = "int8", **kwargs: Any) -> None:
    add(f"tconv_{name}", purpose, lambda g: g.transpose_conv(g.input(*shape), *args, **kwargs), dtypes)


def fc_case(name: str, purpose: str, shape: Shape, *args: Any, dtypes: str = "int8", **kwargs: Any) -> None:
    add(f"fc_{name}", purpose, lambda g: g.dense(g.input(*shape), *args, **kwargs), dtypes)


def pool_case(name: str, purpose: str, shape: Shape, *args: Any, dtypes: str = "int8") -> None:
    kind = "MAX" if name.startswith("max") else "AVERAGE"
    add(name, purpose, lambda g: g.pool(kind, g.input(*shape, textured=True), *args), dtypes)


def binary_case(name: str, purpose: str, a: Shape, b: Shape, act: str = "NONE", dtypes: str = "int8") -> None:
    code = name.split("_")[0].upper()
    add(name, purpose, lambda g: g.binary(code, g.input(*a), g.input(*b), act), dtypes)


def reduce_case(name: str, purpose: str, shape: Shape, axes: Shape, dtypes: str = "int8", **kwargs: bool) -> None:
    code = name.rsplit("_over_")[0].upper()
    add(name, purpose, lambda g: g.reduce(code, g.input(*shape, textured=True), axes, **kwargs), dtypes)


def resize_case(name: str, purpose: str, shape: Shape, size: Pair, dtypes: str = "int8", **kwargs: bool) -> None:
    kind = "BILINEAR" if name.startswith("bilinear") else "NEAREST_NEIGHBOR"
    add(f"resize_{name}", purpose, lambda g: g.resize(kind, g.input(*shape), size, **kwargs), dtypes)


# CONV_2D: input shape, output depth, kernel, stride, padding, activation
conv_case("1x1", "Pointwise, depths that are whole bricks", (1, 6, 6, 16), 16)
conv_case("3x3_same", "Padding on all four sides", (1, 8, 7, 8), 12, 3, dtypes=ALL)
conv_case("3x3_valid_relu", "No padding, fused RELU", (1, 9, 8, 5), 8, 3, 1, "VALID", "RELU")
conv_case("s2_same_even", "Stride 2 pads only bottom and right", (1, 12, 10, 3), 8, 3, 2)
conv_case("s3_relu6", "Stride 3, 5x5 kernel, fused RELU6", (1, 14, 13, 4), 9, 5, 3, "SAME", "RELU6")
conv_case("s1x2_k2x4", "Even, unequal kernel sides and unequal strides", (1, 7, 12, 6), 7, (2, 4), (1, 2))
conv_case("s4_valid", "Stride beyond 3: a patch embedding", (1, 16, 20, 3), 16, 4, 4, "VALID")
conv_case("s5x4_same", "Stride beyond 3 with padding", (1, 18, 17, 3), 8, (7, 6), (5, 4))
conv_case("1x1_s2", "Stride larger than the kernel skips input", (1, 9, 9, 17), 33, 1, 2)
conv_case("dilation2", "Dilation 2, the most that one command expresses", (1, 10, 9, 8), 8, 3, dilation=2, dtypes=WIDE)
conv_case("dilation3x4", "Dilation beyond 2, unequal", (1, 12, 13, 4), 6, 3, dilation=(3, 4))
conv_case("k5_dilation2_valid", "The dilated kernel exceeds 8", (1, 14, 13, 3), 5, 5, 1, "VALID", dilation=2)
conv_case("k9x11", "Kernel beyond 8 in both directions", (1, 12, 14, 3), 4, (9, 11))
conv_case("k1x17", "One row, long kernel", (1, 1, 50, 9), 10, (1, 17))
conv_case("depth1_to_1", "Single channel in and out", (1, 13, 11, 1), 1, 3)
conv_case("depth33_to_17", "Depths just past brick boundaries", (1, 5, 4, 33), 17, 3, dtypes=WIDE)
conv_case("depth_to_130", "More output channels than one block holds", (1, 3, 3, 20), 130)
conv_case("whole_input", "The kernel covers the input: 1x1 output", (1, 4, 5, 6), 24, (4, 5), 1, "VALID")
conv_case("batch2", "Batch of 2", (2, 5, 5, 6), 8, 3)
conv_case("groups2", "Two groups", (1, 6, 6, 12), 10, 3, groups=2)
conv_case("groups4_s2", "Four groups of depth 3, stride 2", (1, 9, 8, 12), 20, 3, 2, groups=4)
conv_case("zero_bias", "All-zero bias, fused RELU_N1_TO_1", (1, 6, 7, 8), 8, 3, act="RELU_N1_TO_1", bias=False)
conv_case("per_tensor", "One weight scale for all channels", (1, 6, 6, 10), 12, 3, per_channel=False)
conv_case("sparse", "Nine weights in ten are zero: long zero runs", (1, 5, 5, 24), 16, 3, density=0.1)
conv_case("bias32", "16-bit feature maps with a 32-bit bias", (1, 6, 5, 7), 9, 3, bias="int32", dtypes="int16")

# DEPTHWISE_CONV_2D: input shape, kernel, stride, padding, activation
dw_case("3x3_same", "Padding on all four sides", (1, 7, 6, 16), dtypes=ALL)
dw_case("s2_relu6", "Stride 2, depth 17, fused RELU6", (1, 9, 8, 17), 3, 2, act="RELU6")
dw_case("5x5_s3_valid", "Stride 3 leaves input unused, depth 3", (1, 16, 15, 3), 5, 3, "VALID")
dw_case("s4", "Stride beyond 3", (1, 13, 13, 8), 5, 4, "VALID")
dw_case("dilation2", "Dilation 2, depth 33", (1, 7, 6, 33), dilation=2)
dw_case("dilation3", "Dilation beyond 2", (1, 11, 10, 6), dilation=3)
dw_case("k10x9", "Kernel beyond 8 in both directions", (1, 12, 11, 5), (10, 9))
dw_case("multiplier8_depth1", "Depth multiplier on a single channel", (1, 12, 10, 1), (5, 4), 2, multiplier=8)
dw_case("multiplier2", "Depth multiplier on several channels", (1, 7, 7, 5), multiplier=2)

# TRANSPOSE_CONV: input shape, output depth, kernel, stride, padding
tconv_case("3x3_s2_same", "The usual upsampling", (1, 5, 4, 8), 6, 3, 2, dtypes=ALL)
tconv_case("2x2_s2_no_bias", "Kernel equal to stride, no bias operand", (1, 4, 5, 17), 5, 2, 2, "VALID", bias=False)
tconv_case("5x4_s2_valid", "Output larger than twice the input", (1, 4, 4, 4), 3, (5, 4), 2, "VALID")
tconv_case("s1_relu", "Stride 1, fused RELU", (1, 6, 5, 5), 7, 3, 1, "VALID", "RELU")
tconv_case("row_s1x2", "One row, stride 2 along it", (1, 1, 14, 8), 8, (1, 4), (1, 2))
tconv_case("s3", "Stride 3", (1, 4, 3, 4), 4, 3, 3)

# FULLY_CONNECTED: input shape, output depth, activation
fc_case("basic", "One row, one weight scale", (1, 48), 32, dtypes=ALL)
fc_case("batch4_relu", "Four rows, fused RELU", (4, 33), 17, "RELU")
fc_case("batch19", "A prime number of rows", (19, 20), 9, dtypes=WIDE)
fc_case("no_bias", "The bias operand is omitted", (1, 70), 40, bias=False)
fc_case("per_channel", "One weight scale per output", (2, 40), 24, per_channel=True)
fc_case("flatten", "A 4-D input read as one row", (1, 3, 4, 5), 20, flatten=True)
fc_case("keep_dims", "A 3-D input and output", (2, 5, 18), 11, keep_dims=True)
fc_case("long_row", "A long sum into three outputs", (5, 700), 3)
add("fc_dynamic_weights", "The weights are a graph input",
    lambda g: g.dense_with(g.input(3, 24), g.input(10, 24, quant=Quant(0.01), span=(-1.27, 1.27)), None))

# BATCH_MATMUL
add("matmul_basic", "Both operands computed", lambda g: matmul(g, g.input(1, 6, 17), g.input(1, 17, 9)), WIDE)
add("matmul_adjoint_b", "Three batches, right operand transposed",
    lambda g: matmul(g, g.input(3, 5, 8), g.input(3, 7, 8), adjoint_b=True))
add("matmul_adjoint_a", "Two batches, left operand transposed",
    lambda g: matmul(g, g.input(2, 10, 4), g.input(2, 10, 6), adjoint_a=True))
add("matmul_broadcast", "The right operand is shared by the batches",
    lambda g: matmul(g, g.input(2, 4, 10), g.input(1, 10, 6)))
add("matmul_constant", "Constant right operand",
    lambda g: matmul(g, g.input(1, 7, 20), g.noise(1, 20, 12, span=(-1, 1), quant=Quant(1 / 127))))

# UNIDIRECTIONAL_SEQUENCE_LSTM
add("lstm_batch_major", "Four steps, one sequence", lambda g: g.lstm(g.input(1, 4, 10), 12))
add("lstm_batch2", "Three steps, two sequences, batch major", lambda g: g.lstm(g.input(2, 3, 8), 17))
add("lstm_time_major_clip", "Time major, two sequences, clipped cell state",
    lambda g: g.lstm(g.input(3, 2, 9), 8, time_major=True, cell_clip=1.0))

# MAX_POOL_2D and AVERAGE_POOL_2D: input shape, kernel, stride, padding, activation
add("maxpool_2x2_s2", "The usual downsampling", lambda g: g.pool("MAX", g.input(1, 8, 8, 16), 2, 2), ALL)
add("avgpool_2x2_s2", "Ties in rounding, no padding", lambda g: g.pool("AVERAGE", g.input(1, 8, 8, 16), 2, 2), ALL)
pool_case("maxpool_3x3_s2_same", "Padding must never win, depth 17", (1, 9, 8, 17), 3, 2, "SAME")
pool_case("maxpool_2x3_s3_relu", "Stride 3, fused RELU", (1, 12, 13, 5), (2, 3), 3, "VALID", "RELU")
pool_case("maxpool_k9_same", "Kernel beyond 8, padded", (1, 13, 12, 6), 9, 1, "SAME")
pool_case("maxpool_s4", "Stride beyond 3", (1, 16, 12, 7), 4, 4)
pool_case("avgpool_3x3_same", "The divisor shrinks at the edges", (1, 7, 8, 9), 3, 1, "SAME", dtypes=ALL)
pool_case("avgpool_8x5_s3_same", "The tallest padded kernel, stride 3", (1, 14, 11, 8), (8, 5), 3, "SAME")
pool_case("avgpool_k9_same", "A padded kernel beyond 8", (1, 11, 11, 6), 9, 2, "SAME")
pool_case("avgpool_global", "One 11x9 window whose stride equals it", (1, 11, 9, 33), (11, 9), (11, 9))
pool_case("avgpool_s5_relu6", "Stride beyond 3, fused RELU6", (1, 15, 15, 9), 5, 5, "VALID", "RELU6")

# ADD, SUB, MUL
binary_case("add_basic", "Three different scales", (1, 5, 6, 16), (1, 5, 6, 16), dtypes=ALL)
binary_case("mul_basic", "Three different scales", (1, 5, 6, 16), (1, 5, 6, 16), dtypes=ALL)
binary_case("sub_basic", "Three different scales, depth 17", (1, 4, 5, 17), (1, 4, 5, 17), dtypes=ALL)
binary_case("add_broadcast_second_relu", "Second operand is per channel, fused RELU", (1, 5, 5, 19), (19,), "RELU")
binary_case("add_broadcast_both", "A column plus a row", (1, 7, 1, 6), (1, 1, 9, 6))
binary_case("add_batch3", "Batch of 3, one operand shared by the batch", (3, 4, 3, 5), (1, 4, 3, 5))
binary_case("add_rank5", "Five dimensions", (2, 2, 3, 4, 5), (2, 2, 3, 4, 5))
binary_case("sub_broadcast_first", "The first operand is broadcast, so order matters", (1, 1, 1, 12), (1, 6, 5, 12))
binary_case("sub_broadcast_depth", "The second operand is one value per pixel", (1, 6, 5, 11), (1, 6, 5, 1))
binary_case("mul_broadcast_first_relu6", "First operand is per channel, fused RELU6",
            (1, 1, 1, 33), (1, 4, 4, 33), "RELU6")
binary_case("mul_scalar_input", "A computed one-element operand, rank 2", (9, 21), (1, 1))
add("add_same_scales", "Both inputs share a quantisation",
    lambda g: g.add(x := g.input(1, 5, 5, 8), g.input(1, 5, 5, 8, quant=x.quant)), WIDE)
add("add_distant_scales", "Input scales differ by a factor of 50",
    lambda g: g.add(g.input(1, 6, 6, 8, span=(-0.08, 0.1)), g.input(1, 6, 6, 8, span=(-5, 4))))
add("add_scalar_constant", "A rank-0 constant second", lambda g: g.add(g.input(1, 6, 6, 7), g.constant(1.7)))
add("add_constant_tensor", "A full constant first", lambda g: g.add(g.noise(1, 5, 6, 9), g.input(1, 5, 6, 9)))
add("sub_from_scalar", "A rank-0 constant first",
    lambda g: g.binary("SUB", g.constant(1.0), g.input(1, 6, 6, 7)), WIDE)
add("mul_scalar_constant", "A negative rank-0 constant", lambda g: g.mul(g.input(1, 150), g.constant(-0.37)))
add("mul_square", "One tensor as both operands", lambda g: g.mul(x := g.input(1, 5, 6, 9), x))
add("add_plain", "32-bit integers",
    lambda g: g.binary("ADD", int32_input(g, 1, 4, 3, 9), int32_input(g, 1, 4, 3, 9), quant=Quant(1.0)), "int32")
add("mul_plain", "32-bit integers, broadcast",
    lambda g: g.binary("MUL", int32_input(g, 1, 4, 3, 9), int32_input(g, 1, 1, 1, 9), quant=Quant(1.0)), "int32")

# Other operators of two operands
add("maximum_basic", "Equal shapes", lambda g: extremum(g, "MAXIMUM", *alike(g, (1, 5, 5, 9), (1, 5, 5, 9))), WIDE)
add("minimum_broadcast", "The first operand is one row",
    lambda g: extremum(g, "MINIMUM", *alike(g, (1, 1, 6, 7), (1, 5, 6, 7))), BYTES)
add("minimum_scalar", "A rank-0 constant",
    lambda g: extremum(g, "MINIMUM", x := g.input(1, 6, 5, 8), g.constant(1.5, quant=x.quant)))
add("maximum_as_leaky_relu", "max(x, 0.2 x), the form that some exporters give LEAKY_RELU",
    lambda g: extremum(g, "MAXIMUM", x := g.input(1, 6, 6, 8), g.binary("MUL", x, g.constant(0.2), quant=x.quant)))
add("squared_difference_basic", "Three different scales",
    lambda g: g.apply("SQUARED_DIFFERENCE", [g.input(1, 5, 5, 9), g.input(1, 5, 5, 9)]))
add("squared_difference_broadcast", "One value per row, as in layer normalisation",
    lambda g: g.apply("SQUARED_DIFFERENCE", [g.input(1, 8, 20), g.input(1, 8, 1)]))
add("prelu_per_channel", "Slopes of both signs, some above 1",
    lambda g: g.apply("PRELU", [g.input(1, 6, 5, 12), g.noise(1, 1, 12, span=(-0.6, 1.4))]), BYTES)
add("prelu_small_slopes", "All slopes between 0 and 1",
    lambda g: g.apply("PRELU", [g.input(1, 5, 5, 17), g.noise(1, 1, 17, span=(0.05, 0.6))]))
add("prelu_uniform", "The same slope in every channel",
    lambda g: g.apply("PRELU", [g.input(1, 6, 6, 8), g.constant(np.full((1, 1, 8), 0.25))]))

# Operators of one operand. 1,024 values reach nearly every entry of an 8-bit table.
TABLE = (1, 8, 8, 16)
add("abs", "Rescaling absolute value", lambda g: g.apply("ABS", [g.input(*TABLE)]), WIDE)
add("exp", "Table lookup", lambda g: g.apply("EXP", [g.input(*TABLE, span=(-3, 1.5))]), WIDE)
add("log", "Table lookup, positive input", lambda g: g.apply("LOG", [positive_input(g, *TABLE)]), WIDE)
add("rsqrt", "Table lookup, positive input", lambda g: g.apply("RSQRT", [positive_input(g, *TABLE)]), WIDE)
add("neg", "Negation", lambda g: g.apply("NEG", [int32_input(g, 1, 4, 5, 7)], quant=Quant(1.0)), "int32")
add("hard_swish", "Table lookup", lambda g: g.apply("HARD_SWISH", [g.input(*TABLE)]), BYTES)
add("logistic", "Fixed output scale", lambda g: g.logistic(g.input(*TABLE)), ALL)
add("tanh", "Fixed output scale", lambda g: g.tanh(g.input(*TABLE, span=(-3, 2.5))), ALL)
add("logistic_pow2", "Input scale 2^-12", lambda g: g.logistic(power_of_two_input(g, 1, 600)), "int16")
add("leaky_relu", "Slope 0.1, rescaling", lambda g: g.leaky_relu(g.input(*TABLE), 0.1), ALL)
add("leaky_relu_same_scale", "Output quantised like the input",
    lambda g: g.leaky_relu(x := g.input(1, 7, 7, 9), 0.3, x.quant), WIDE)
add("leaky_relu_negative_slope", "Slope -0.5", lambda g: g.leaky_relu(g.input(1, 7, 7, 9), -0.5), WIDE)
add("relu", "On its own, rescaling", lambda g: g.apply("RELU", [g.input(1, 7, 6, 9, span=(-2, 5))]), ALL)
add("relu6", "On its own, output quantised like the input",
    lambda g: g.move("RELU6", g.input(1, 7, 6, 9, span=(-3, 8))))
add("relu_0_to_1", "On its own", lambda g: g.move("RELU_0_TO_1", g.input(1, 7, 6, 9, span=(-0.5, 1.4))))
add("relu_n1_to_1", "On its own", lambda g: g.move("RELU_N1_TO_1", g.input(1, 7, 6, 9, span=(-1.3, 1.6))))
add("conv_then_tanh", "A table that can be fused into a convolution",
    lambda g: g.tanh(g.conv(g.input(1, 6, 6, 8), 12, 3, quant=Quant(0.03, 9))))
add("add_then_hard_swish", "A table that can be fused into an addition",
    lambda g: g.apply("HARD_SWISH", [g.add(g.input(1, 6, 5, 9), g.input(1, 6, 5, 9))]))

# QUANTIZE
RESCALED = {"int8": Quant(0.0271, -17), "int16": Quant(0.00019)}
add("quantize_rescale", "Same type, new scale",
    lambda g: g.convert(g.input(1, 6, 6, 9, span=(-3, 5)), quant=RESCALED[g.dtype]), WIDE)
add("quantize_to_u8", "int8 to uint8 with the same scale",
    lambda g: g.convert(g.input(1, 6, 6, 9, quant=Quant(0.04, -9)), "uint8", Quant(0.04, 119)))
add("quantize_to_i8_from", "To int8 from another type", lambda g: g.convert(g.input(1, 6, 6, 9), "int8"), "int16 uint8")

# SOFTMAX
add("softmax_rows", "Several rows of 10", lambda g: g.softmax(g.input(8, 10, span=(-3, 4))), ALL)
add("softmax_4d_beta", "Per pixel, beta 0.6", lambda g: g.softmax(g.input(1, 4, 5, 7), 0.6))
add("softmax_long", "One row of 100", lambda g: g.softmax(g.input(1, 100, span=(-4, 9))), "int16")
add("softmax_wide_range", "Differences large enough to underflow",
    lambda g: g.softmax(g.input(1, 60, 3, span=(-12, 10))))

# Reductions: input shape, axes
reduce_case("mean_over_hw", "Global average, rescaling", (1, 7, 7, 20), (1, 2), ALL)
reduce_case("mean_over_hw_drop_dims", "Rank 2 result, same quantisation",
            (1, 5, 6, 33), (1, 2), keep_dims=False, same_quant=True)
reduce_case("mean_over_hw_large", "More than 4,096 values, more than 64 rows", (1, 70, 60, 2), (1, 2))
reduce_case("mean_over_h", "Height alone", (1, 9, 5, 7), (1,))
reduce_case("mean_over_w", "Width alone, dimension dropped", (1, 5, 12, 7), (2,), keep_dims=False)
reduce_case("mean_over_depth", "Last axis of a 3-D tensor, negative index", (1, 30, 17), (-1,))
reduce_case("mean_over_depth_4d", "Depth, with height and width both above 1", (1, 6, 5, 8), (3,))
reduce_case("sum_over_depth", "Last axis", (1, 6, 5, 19), (3,))
add("sum_same_scale", "Last axis, output quantised like the input",
    lambda g: g.reduce("SUM", g.input(1, 6, 5, 9, span=(-3, 3), quant=Quant(0.0007)), (3,), same_quant=True), "int16")
reduce_case("sum_over_hw", "Two axes, dimensions dropped", (1, 4, 5, 24), (1, 2), keep_dims=False)
reduce_case("reduce_max_over_hw", "Global maximum", (1, 5, 4, 33), (1, 2), WIDE)
reduce_case("reduce_max_over_depth", "Last axis, dimension dropped", (1, 8, 7, 5), (3,), keep_dims=False)
reduce_case("reduce_min_over_w", "Width alone", (1, 6, 7, 9), (2,), WIDE)
add("arg_max_depth21", "int32 result", lambda g: arg_max(g, g.input(1, 8, 7, 21), 3, "int32"), BYTES)
add("arg_max_depth127", "The deepest input, with ties; int64 result",
    lambda g: arg_max(g, g.input(1, 4, 4, 127), 3, "int64"))
add("arg_max_height", "Not along the last axis", lambda g: arg_max(g, g.input(1, 20, 4, 6), 1, "int32"))

# RESIZE_BILINEAR and RESIZE_NEAREST_NEIGHBOR: input shape, output size
resize_case("bilinear_x2", "Twice the size", (1, 5, 4, 8), (10, 8), ALL)
resize_case("bilinear_x2_half_pixel", "Half-pixel centres, as Keras exports", (1, 5, 6, 5), (10, 12), half_pixel=True)
resize_case("bilinear_x4_corners", "Aligned corners, factor 4", (1, 4, 3, 6), (13, 9), corners=True)
resize_case("bilinear_x8", "Factor 8", (1, 3, 2, 3), (24, 16))
resize_case("bilinear_from_1x1", "A single pixel spread out", (1, 1, 1, 24), (5, 7))
resize_case("bilinear_x3", "A factor that is no power of two", (1, 4, 4, 4), 12, half_pixel=True)
resize_case("nearest_x2", "Twice the size, half-pixel centres", (1, 5, 4, 17), (10, 8), WIDE, half_pixel=True)
resize_case("nearest_x4", "Factor 4", (1, 3, 4, 5), (12, 16))
resize_case("nearest_x2_corners", "Aligned corners", (1, 5, 4, 6), (9, 7), corners=True)
resize_case("nearest_row", "One row, stretched along it", (1, 1, 12, 8), (1, 24))

# CONCATENATION, PACK
add("concat_depth_aligned", "Offsets on brick boundaries",
    lambda g: g.concat(alike(g, (1, 4, 4, 16), (1, 4, 4, 32)), 3))
add("concat_depth_unaligned", "Depths 3, 17 and 6; negative axis",
    lambda g: g.concat(alike(g, (1, 4, 5, 3), (1, 4, 5, 17), (1, 4, 5, 6)), -1), WIDE)
add("concat_width", "Along width", lambda g: g.concat(alike(g, (1, 4, 3, 7), (1, 4, 6, 7)), 2))
add("concat_height_constant", "Along height, one part constant",
    lambda g: g.concat([x := g.input(1, 5, 4, 7), g.noise(1, 2, 4, 7, quant=x.quant)], 1))
add("concat_batch", "Along batch", lambda g: g.concat(alike(g, (1, 3, 4, 5), (2, 3, 4, 5)), 0))
add("concat_rescale", "Parts with different scales",
    lambda g: g.concat([g.input(1, 4, 4, 5, span=(-1, 2)), g.input(1, 4, 4, 14)], 3), BYTES)
add("concat_twice", "One tensor as both parts, rank 2", lambda g: g.concat([g.input(5, 13)] * 2, 1))
add("pack_first", "Three parts on a new first axis", lambda g: pack(g, alike(g, *[(4, 5, 6)] * 3), 0))
add("pack_last", "Two parts interleaved", lambda g: pack(g, alike(g, *[(1, 7, 9)] * 2), 3), WIDE)

# SPLIT, SPLIT_V, UNPACK, SLICE, STRIDED_SLICE
add("split_depth", "Three parts of depth 7", lambda g: g.split(g.input(1, 4, 5, 21), 3, 3), WIDE)
add("split_height", "Two halves", lambda g: g.split(g.input(1, 6, 5, 8), 2, 1))
add("split_batch", "Along batch", lambda g: g.split(g.input(2, 4, 4, 5), 2, 0))
add("split_v_width", "Sizes 1, inferred and 3", lambda g: g.split(g.input(1, 5, 9, 8), (1, -1, 3), 2))
add("split_v_depth_conv", "Convolutions read the parts at depth offsets 0, 16 and 21",
    lambda g: [g.conv(part, 6, 3) for part in g.split(g.input(1, 5, 5, 33), (16, 5, 12), 3)])
add("unpack_height", "Three rows", lambda g: unpack(g, g.input(1, 3, 6, 9), 1))
add("unpack_last", "Two interleaved planes", lambda g: unpack(g, g.input(6, 9, 2), 2))
add("slice_all_axes", "Offsets in height, width and depth; size -1",
    lambda g: g.move("SLICE", g.input(1, 8, 7, 20), (0, 2, 1, 3), (1, 5, -1, 14)), ALL)
add("slice_then_conv", "Padding must not read what the slice cut off",
    lambda g: g.conv(g.move("SLICE", g.input(1, 9, 9, 8), (0, 2, 3, 0), (1, 5, 4, 8)), 8, 3))
add("strided_slice_masks", "Begin and end masks, negative indices",
    lambda g: strided_slice(g, g.input(1, 8, 7, 9), (0, 5, -5, 2), (1, -2, 0, 8), (1, 1, 1, 1), beginMask=2, endMask=4))
add("strided_slice_shrink", "The last step of a sequence",
    lambda g: strided_slice(g, g.input(2, 5, 24), (0, -1, 0), (2, 0, 24), (1, 1, 1), shrinkAxisMask=2))
add("strided_slice_s2x3", "Strides in height and width",
    lambda g: strided_slice(g, g.input(1, 9, 11, 6), (0, 1, 0, 0), (1, 9, 11, 6), (1, 2, 3, 1)), WIDE)
add("strided_slice_depth_s2", "A stride in depth",
    lambda g: strided_slice(g, g.input(1, 5, 4, 12), (0, 0, 0, 1), (1, 5, 4, 12), (1, 1, 1, 2)))

# PAD, PADV2, MIRROR_PAD
add("pad_hw", "Unequal amounts on four sides", lambda g: pad_hw(g, g.input(1, 7, 6, 9), (1, 2), (3, 0)), ALL)
add("pad_depth", "Depth alone", lambda g: g.pad(g.input(1, 5, 5, 13), (0, 0), (0, 0), (0, 0), (2, 5)))
add("pad_all_axes", "Batch too; int64 amounts",
    lambda g: g.apply("PAD", [x := g.input(3, 6, 5, 6), g.ints([(1, 0), (0, 1), (1, 0), (1, 1)], "int64")],
                      quant=x.quant))
add("pad_then_conv", "Padding that a stride-2 convolution can absorb",
    lambda g: g.conv(pad_hw(g, g.input(1, 8, 8, 5), (1, 1), (1, 1)), 8, 3, 2, "VALID"))
add("pad_large_then_depthwise", "More padding than the kernel can absorb",
    lambda g: g.depthwise(pad_hw(g, g.input(1, 6, 6, 8), (3, 2), (0, 4)), 3, 1, "VALID"))
add("pad_then_avgpool", "Padded zeros count in the divisor",
    lambda g: g.pool("AVERAGE", pad_hw(g, g.input(1, 7, 7, 8), (1, 1), (1, 1)), 3))
add("pad_then_maxpool", "Padded zeros can win",
    lambda g: g.pool("MAX", pad_hw(g, g.input(1, 8, 8, 8, span=(-6, 2)), (1, 1), (1, 1)), 3, 2))
add("padv2_hw", "A fill value other than zero",
    lambda g: pad_with(g, g.input(1, 6, 6, 7), -1.5, (0, 0), (2, 1), (1, 1), (0, 0)), WIDE)
add("mirror_pad_reflect", "The edge is not repeated",
    lambda g: mirror_pad(g, g.input(1, 5, 6, 7), "REFLECT", (0, 0), (2, 1), (1, 3), (0, 0)), WIDE)
add("mirror_pad_symmetric", "The edge is repeated",
    lambda g: mirror_pad(g, g.input(1, 5, 4, 9), "SYMMETRIC", (0, 0), (1, 2), (2, 2), (0, 0)))

# Other rearrangements
add("reshape_only", "The whole graph is one reshape", lambda g: g.reshape(g.input(1, 5, 7, 3), 1, 105), WIDE)
add("reshape_by_options", "The shape is in the options table, with an inferred size",
    lambda g: g.dense(g.move("RESHAPE", g.input(1, 4, 3, 6), table=options("Reshape", newShape=[-1, 18])), 10))
add("squeeze_then_fc", "Two unit axes dropped",
    lambda g: g.dense(g.move("SQUEEZE", g.input(1, 1, 1, 40), table=options("Squeeze", squeezeDims=[1, 2])), 24))
add("expand_dims_then_conv", "A sequence made into one row",
    lambda g: g.conv(g.move("EXPAND_DIMS", g.input(1, 20, 6), 1), 8, (1, 3)))
add("transpose_hw", "Height and width swapped", lambda g: g.move("TRANSPOSE", g.input(1, 5, 7, 9), (0, 2, 1, 3)), WIDE)
add("transpose_wc", "Width and depth swapped", lambda g: g.move("TRANSPOSE", g.input(1, 4, 6, 17), (0, 1, 3, 2)))
add("transpose_to_nchw", "Channels first", lambda g: g.move("TRANSPOSE", g.input(1, 6, 5, 7), (0, 3, 1, 2)))
add("transpose_from_nchw", "Channels last", lambda g: g.move("TRANSPOSE", g.input(1, 3, 8, 9), (0, 2, 3, 1)), "uint8")
add("transpose_2d", "A matrix", lambda g: g.move("TRANSPOSE", g.input(13, 19), (1, 0)))
add("transpose_rank5", "Five axes, all moved", lambda g: g.move("TRANSPOSE", g.input(2, 3, 4, 2, 5), (3, 0, 4, 1, 2)))
add("transpose_plain", "32-bit integers",
    lambda g: g.move("TRANSPOSE", int32_input(g, 1, 4, 5, 6), (0, 2, 1, 3)), "int32")
add("reverse_height", "Rows reversed", lambda g: g.move("REVERSE_V2", g.input(1, 6, 5, 7), (1,)))
add("reverse_width", "Columns reversed", lambda g: g.move("REVERSE_V2", g.input(1, 4, 7, 17), (2,)), WIDE)
add("reverse_depth", "Channels reversed", lambda g: g.move("REVERSE_V2", g.input(1, 5, 5, 6), (3,)))
add("tile_hw", "Repeats in height and width", lambda g: g.move("TILE", g.input(1, 3, 4, 7), (1, 2, 3, 1)))
add("tile_depth", "Repeats in depth", lambda g: g.move("TILE", g.input(1, 4, 4, 5), (1, 1, 1, 3)), BYTES)
