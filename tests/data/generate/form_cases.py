"""Operators and forms that Vela leaves on the CPU although the NPU can run them."""

from __future__ import annotations

from typing import Any

import numpy as np

from cases import Suite
from flat import Quant, Shape, Tensor, options, schema
from graph import Graph
from idioms import (
    ALL, BYTES, WIDE, alike, arg_max, depth_to_space, extremum, gather, int32_input, matmul, pad_hw, positive_input,
    strided_slice,
)

SUITE = Suite(probing=True)
add = SUITE.add

TABLE = (1, 8, 8, 16)
SMALL = (1, 5, 6, 7)


def island(g: Graph, x: Tensor, *steps: str | tuple[str, float], dtype: str = "") -> Tensor:
    """DEQUANTIZE, float operators and QUANTIZE. A pair is an operator with a scalar constant on its right."""
    y = g.convert(x, "float32")
    for step in steps:
        y = g.apply(step, [y]) if isinstance(step, str) else g.apply(step[0], [y, g.constant(step[1], "float32")])
    return g.convert(y, dtype or x.dtype)


def compare(g: Graph, code: str, a: Tensor | None = None, b: Tensor | None = None) -> Tensor:
    return g.apply_stored(code, [a or g.input(*SMALL), b or g.input(*SMALL)], dtype="bool")


def coarse_input(g: Graph, scale: float) -> Tensor:
    """So few values that two such inputs are often equal."""
    return g.input(*SMALL, span=(-0.4, 0.4), quant=Quant(scale, 5))


def reduce_flags(g: Graph, code: str, threshold: float) -> Tensor:
    x = g.input(1, 9, 4, 8, span=(-1, 1))
    flags = compare(g, "GREATER", x, g.constant(threshold, quant=x.quant))
    return g.apply_stored(code, [flags, g.ints([2])], options("Reducer"))


def mean_case(name: str, purpose: str, shape: Shape, axes: Shape, dtypes: str = "int8") -> None:
    add(f"mean_{name}", purpose, lambda g: g.reduce("MEAN", g.input(*shape, textured=True), axes), dtypes)


def layer_case(name: str, purpose: str, layer: str, shape: Shape, *args: Any, dtypes: str = "int8", **kw: Any) -> None:
    add(name, purpose, lambda g: getattr(g, layer)(g.input(*shape), *args, **kw), dtypes)


def pool_case(name: str, purpose: str, kind: str, shape: Shape, *args: Any) -> None:
    add(name, purpose, lambda g: g.pool(kind, g.input(*shape, textured=True), *args), WIDE)


def resize_case(name: str, purpose: str, shape: Shape, size: tuple[int, int], dtypes: str = "int8", **kw: bool) -> None:
    kind = "BILINEAR" if name.startswith("bilinear") else "NEAREST_NEIGHBOR"
    add(f"resize_{name}", purpose, lambda g: g.resize(kind, g.input(*shape), size, **kw), dtypes)


# Any function of one 8-bit tensor is a table
add("table_elu", "ELU", lambda g: g.apply("ELU", [g.input(*TABLE, span=(-3, 2))]))
add("table_gelu", "GELU", lambda g: g.apply("GELU", [g.input(*TABLE, span=(-2, 3))], options("Gelu")), BYTES)
add("table_gelu_tanh", "The approximate GELU",
    lambda g: g.apply("GELU", [g.input(*TABLE, span=(-2, 3))], options("Gelu", approximate=True)))
add("table_cast", "CAST keeps the bits", lambda g: g.apply_stored("CAST", [g.input(*TABLE)], dtype="int8"), "uint8")
add("table_div_scalar", "A quantised DIV by a constant",
    lambda g: g.apply("DIV", [g.input(*TABLE), g.constant(-1.7)], options("Div")), "uint8")
add("table_div_into_scalar", "A constant over the input",
    lambda g: g.apply("DIV", [g.constant(2.3), g.input(*TABLE, span=(1, 7))], options("Div")), "uint8")
add("table_greater_scalar", "A threshold", lambda g: compare(g, "GREATER", g.input(*TABLE), g.constant(0.7)), BYTES)
add("island_neg", "The island that a converter leaves around NEG", lambda g: island(g, g.input(*TABLE), "NEG"), BYTES)
add("island_sqrt", "SQRT", lambda g: island(g, positive_input(g, *TABLE), "SQRT"))
add("island_chain", "Four functions in one table", lambda g: island(g, g.input(*TABLE), "COS", "SQUARE", "NEG", "EXP"))
add("island_scalars", "POW, DIV and ADD with constants",
    lambda g: island(g, positive_input(g, *TABLE), ("POW", 1.6), ("DIV", 3.0), ("ADD", -2.0)))
add("island_changes_type", "int8 in, uint8 out", lambda g: island(g, g.input(*TABLE), "ELU", dtype="uint8"))
add("island_empty", "DEQUANTIZE, then QUANTIZE", lambda g: island(g, g.input(*TABLE)))
add("island_after_conv", "The table can ride on a convolution",
    lambda g: g.conv(island(g, g.conv(g.input(1, 6, 6, 8), 12, 3), "SIN"), 5))

# Comparisons and logic
for code in ("GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL"):
    add(f"compare_{code.lower()}", "Two scales", lambda g, code=code: compare(g, code))  # type: ignore[misc]
add("compare_equal", "Two scales, with many ties",
    lambda g: compare(g, "EQUAL", coarse_input(g, 0.25), coarse_input(g, 0.5)))
add("compare_not_equal", "One scale", lambda g: compare(g, "NOT_EQUAL", coarse_input(g, 0.3), coarse_input(g, 0.3)))
add("compare_broadcast", "The left operand is per channel", lambda g: compare(g, "LESS", g.input(7)), "uint8")
add("logical_and", "Of two comparisons",
    lambda g: g.apply_stored("LOGICAL_AND", [compare(g, "LESS"), compare(g, "GREATER")]))
add("logical_or_not", "a or not b",
    lambda g: g.apply_stored("LOGICAL_OR", [compare(g, "LESS"), g.apply_stored("LOGICAL_NOT", [compare(g, "LESS")])]))
add("reduce_any", "Along width", lambda g: reduce_flags(g, "REDUCE_ANY", 0.7))
add("reduce_all", "Along width", lambda g: reduce_flags(g, "REDUCE_ALL", -0.7))
add("maximum_two_scales", "The stored values are compared",
    lambda g: extremum(g, "MAXIMUM", g.input(*SMALL), g.input(*SMALL)))

# Reductions: input shape, axes
mean_case("depth", "Depth, as in layer normalisation", (1, 7, 6, 40), (3,), ALL)
mean_case("batch2", "Two images", (2, 5, 6, 17), (1, 2))
mean_case("over_batch", "The batch axis", (5, 4, 3, 9), (0,))
mean_case("apart", "Axes that are not neighbours", (1, 4, 30, 3), (1, 3))
mean_case("long_axis", "An axis of more than 4,096", (1, 1, 4200, 3), (2,))
add("sum_over_batch_and_width", "Axes that are not neighbours", lambda g: g.reduce("SUM", g.input(3, 5, 4, 6), (0, 2)))
add("arg_max_classes300", "More than 127 classes", lambda g: arg_max(g, g.input(1, 4, 3, 300), 3, "int32"), BYTES)
add("arg_min", "The first of equal minima",
    lambda g: g.apply_stored(
        "ARG_MIN", [g.input(1, 6, 5, 40), g.ints(3)], options("ArgMin", outputType=schema.TensorType.INT32), "int32"))

# Moving data
add("depth_to_space", "Block 2", lambda g: depth_to_space(g, g.input(1, 4, 5, 12), 2), BYTES)
add("depth_to_space_block3", "Block 3, two images", lambda g: depth_to_space(g, g.input(2, 3, 2, 18), 3))
add("space_to_depth", "Block 2, then a convolution",
    lambda g: g.conv(g.move("SPACE_TO_DEPTH", g.input(1, 8, 6, 3), table=options("SpaceToDepth", blockSize=2)), 8, 3))
add("space_to_batch", "Unequal blocks, with padding",
    lambda g: g.move("SPACE_TO_BATCH_ND", g.input(1, 5, 7, 4), (2, 3), ((1, 0), (0, 2))), WIDE)
add("space_to_batch_rank3", "A sequence", lambda g: g.move("SPACE_TO_BATCH_ND", g.input(1, 14, 5), (4,), ((2, 0),)))
add("batch_to_space", "Unequal blocks, with cropping",
    lambda g: g.move("BATCH_TO_SPACE_ND", g.input(6, 3, 3, 5), (2, 3), ((0, 1), (2, 0))), WIDE)
add("gather_rows", "Runs, repeats and a reversal", lambda g: gather(g, g.input(9, 20), [0, 1, 2, 8, 6, 4, 4], 0), WIDE)
add("gather_channels", "The last axis", lambda g: gather(g, g.input(*SMALL), [6, 0, 3, 3, 1], -1), ALL)
add("gather_matrix", "Indices of rank 2",
    lambda g: g.move("GATHER", g.input(*SMALL), [[4, 1], [0, 2]], table=options("Gather", axis=2)))
add("gather_batches", "Each image has its own indices",
    lambda g: g.move("GATHER", g.input(2, 6, 9), [[5, 1, 2], [0, 0, 3]], table=options("Gather", axis=1, batchDims=1)))
add("gather_nd", "Pairs of indices", lambda g: g.move("GATHER_ND", g.input(4, 5, 16), [[3, 1], [0, 4], [2, 2]]))
add("broadcast_to", "Two axes grow", lambda g: g.move("BROADCAST_TO", g.input(1, 6, 1, 7), (2, 6, 3, 7)))
add("reverse_batch", "Images reversed", lambda g: g.move("REVERSE_V2", g.input(3, 4, 3, 5), (0,)))
add("strided_slice_backwards", "Negative strides in height and depth",
    lambda g: strided_slice(g, g.input(1, 9, 4, 7), (0, 7, 0, -1), (1, 0, 4, 0), (1, -2, 1, -1), endMask=8), WIDE)
add("strided_slice_batch_s2", "A stride in the batch axis",
    lambda g: strided_slice(g, g.input(5, 3, 4, 6), (0, 0, 0, 0), (5, 3, 4, 6), (2, 1, 1, 1)))
add("strided_slice_ellipsis", "An ellipsis and a new axis",
    lambda g: strided_slice(g, g.input(3, 4, 9), (0, 0, 2), (0, 0, 7), (1, 1, 1), ellipsisMask=1, newAxisMask=2))
add("concat_plain", "32-bit integers",
    lambda g: g.concat([int32_input(g, 1, 3, 4, 5), int32_input(g, 1, 3, 4, 2)], 3), "int32")
add("slice_plain", "32-bit integers",
    lambda g: g.move("SLICE", int32_input(g, *SMALL), (0, 1, 2, 1), (1, 3, 3, 5)), "int32")
add("pad_plain", "32-bit integers", lambda g: pad_hw(g, int32_input(g, *SMALL), (1, 0), (0, 2)), "int32")

# Large strides, dilations and kernels
layer_case("conv_s4_same_dilated", "Stride 4 with padding and dilation", "conv", (1, 15, 14, 4), 6, 3, 4, dilation=2)
layer_case("conv_1x1_s5", "The stride only skips input", "conv", (1, 16, 11, 5), 12, 1, 5, dtypes=WIDE)
layer_case("conv_s8_row", "An audio front end", "conv", (1, 1, 160, 1), 12, (1, 20), (1, 8), dtypes=ALL)
layer_case("conv_k70", "A kernel over 64 rows high", "conv", (1, 76, 2, 2), 4, (70, 1), 1, "VALID")
layer_case("dw_s5_same", "Stride 5 with padding", "depthwise", (1, 17, 13, 9), 7, 5, dtypes=WIDE)
pool_case("maxpool_s4_same", "Stride 4 with padding", "MAX", (1, 14, 13, 9), 5, 4, "SAME")
pool_case("avgpool_s4_same", "Stride 4 with padding", "AVERAGE", (1, 14, 13, 9), 5, 4, "SAME")
add("avgpool_k13_same", "A large padded window",
    lambda g: g.pool("AVERAGE", g.input(1, 15, 14, 6, textured=True), 13, 1, "SAME"), BYTES)
layer_case("tconv_s4", "Stride 4, kernel 8", "transpose_conv", (1, 3, 4, 5), 4, 8, 4, dtypes=ALL)
layer_case("tconv_s2x1", "A stride in height alone", "transpose_conv", (1, 4, 5, 6), 5, 3, (2, 1))
layer_case("tconv_s3x5_small_kernel", "Some outputs are bias alone", "transpose_conv", (1, 3, 3, 4), 20, (2, 4), (3, 5))
layer_case("tconv_s3_valid", "Overlapping windows, no padding", "transpose_conv", (1, 4, 3, 4), 3, 5, 3, "VALID")


@SUITE.case()
def conv_through_batches(g: Graph) -> Tensor:
    """SPACE_TO_BATCH_ND, a convolution and BATCH_TO_SPACE_ND: how older converters write a dilation."""
    x = g.move("SPACE_TO_BATCH_ND", g.input(1, 10, 9, 4), (3, 3), ((3, 5), (3, 3)))
    return g.move("BATCH_TO_SPACE_ND", g.conv(x, 6, 3, 1, "VALID"), (3, 3), ((0, 2), (0, 0)))


# Resizing: input shape, output size
resize_case("nearest_x3", "A factor that is no power of two", (1, 4, 5, 6), (12, 15), ALL)
resize_case("nearest_2x5", "Unequal factors, half-pixel centres", (1, 4, 3, 6), (8, 15), half_pixel=True)
resize_case("nearest_x3_corners", "Aligned corners", (1, 4, 3, 6), (10, 7), corners=True)
resize_case("nearest_x16", "Factor 16", (1, 2, 2, 5), (32, 32))
resize_case("bilinear_x4_half_pixel", "Half-pixel centres", (1, 4, 3, 6), (16, 12), ALL, half_pixel=True)
resize_case("bilinear_x8_half_pixel", "Half-pixel centres", (1, 3, 2, 4), (24, 16), half_pixel=True)
resize_case("bilinear_2x4_half_pixel", "Unequal factors", (1, 4, 3, 6), (8, 12), half_pixel=True)
resize_case("bilinear_4x2", "Unequal factors, neither flag", (1, 3, 4, 6), (12, 8))

# Matrix products and softmax
add("matmul_constant_batches", "A constant for each batch, transposed",
    lambda g: matmul(g, g.input(3, 5, 12), g.noise(3, 7, 12, span=(-1, 1), quant=Quant(1 / 127)), adjoint_b=True))
add("softmax_to_int16", "8 bits in, 16 out",
    lambda g: g.apply("SOFTMAX", [g.input(9, 6)], options("Softmax", beta=1.0), dtype="int16",
                      quant=Quant(2.0**-16, -32768)))


@SUITE.case()
def fc_dynamic_weights_bias(g: Graph) -> Tensor:
    """Weights that are a graph input, with a bias, which Vela loses."""
    x, weights = g.input(3, 24), g.input(10, 24, quant=Quant(0.01), span=(-1.27, 1.27))
    return g.dense_with(x, weights, g.constant(np.linspace(-9, 9, 10), "int32", Quant(x.scale * weights.scale)))


@SUITE.case()
def pack_rank5(g: Graph) -> Tensor:
    """A new axis in the middle of four."""
    parts = alike(g, (2, 3, 4, 5), (2, 3, 4, 5))
    return g.apply("PACK", parts, options("Pack", valuesCount=2, axis=2), quant=parts[0].quant)
