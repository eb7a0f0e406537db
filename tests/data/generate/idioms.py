"""Inputs, operators and blocks that several lists of cases use."""

from __future__ import annotations

from collections.abc import Sequence

from flat import Quant, Shape, Tensor, options, schema
from graph import Graph

ALL = "int8 int16 uint8"
WIDE = "int8 int16"
BYTES = "int8 uint8"


def alike(g: Graph, *shapes: Shape) -> list[Tensor]:
    """Inputs that share one quantisation."""
    first = g.input(*shapes[0])
    return [first, *(g.input(*shape, quant=first.quant) for shape in shapes[1:])]


def pad_hw(g: Graph, x: Tensor, rows: tuple[int, int], columns: tuple[int, int]) -> Tensor:
    return g.pad(x, (0, 0), rows, columns, (0, 0))


def pad_with(g: Graph, x: Tensor, value: float, *amounts: tuple[int, int]) -> Tensor:
    operands = [x, g.ints(amounts), g.constant(value, quant=x.quant)]
    return g.apply("PADV2", operands, options("PadV2"), quant=x.quant)


def mirror_pad(g: Graph, x: Tensor, mode: str, *amounts: tuple[int, int]) -> Tensor:
    return g.move("MIRROR_PAD", x, amounts, table=options("MirrorPad", mode=getattr(schema.MirrorPadMode, mode)))


def extremum(g: Graph, code: str, a: Tensor, b: Tensor) -> Tensor:
    return g.apply(code, [a, b], options("MaximumMinimum"), quant=a.quant)


def strided_slice(g: Graph, x: Tensor, begin: Shape, end: Shape, strides: Shape, **masks: int) -> Tensor:
    return g.move("STRIDED_SLICE", x, begin, end, strides, table=options("StridedSlice", **masks))


def pack(g: Graph, parts: Sequence[Tensor], axis: int) -> Tensor:
    return g.apply("PACK", parts, options("Pack", valuesCount=len(parts), axis=axis), quant=parts[0].quant)


def unpack(g: Graph, x: Tensor, axis: int) -> list[Tensor]:
    return g.apply_multi("UNPACK", [x], options("Unpack", num=x.shape[axis], axis=axis), x.shape[axis], x.quant)


def matmul(g: Graph, a: Tensor, b: Tensor, adjoint_a: bool = False, adjoint_b: bool = False) -> Tensor:
    return g.apply("BATCH_MATMUL", [a, b], options("BatchMatMul", adjX=adjoint_a, adjY=adjoint_b))


def arg_max(g: Graph, x: Tensor, axis: int, dtype: str) -> Tensor:
    table = options("ArgMax", outputType=getattr(schema.TensorType, dtype.upper()))
    return g.apply("ARG_MAX", [x, g.ints(axis)], table, dtype=dtype)


def positive_input(g: Graph, *shape: int) -> Tensor:
    return g.input(*shape, span=(0.15, 7))


def power_of_two_input(g: Graph, *shape: int) -> Tensor:
    """16-bit LOGISTIC and TANH take a path of their own when the input scale is a power of two."""
    return g.input(*shape, span=(-5, 5), quant=Quant(2.0**-12))


def int32_input(g: Graph, *shape: int) -> Tensor:
    """Plain 32-bit integers, labelled with a unit scale so that a compiler sees a quantised tensor."""
    return g.input(*shape, span=(-30000, 30000), quant=Quant(1.0))


def depth_to_space(g: Graph, x: Tensor, block: int) -> Tensor:
    return g.move("DEPTH_TO_SPACE", x, table=options("DepthToSpace", blockSize=block))


def gather(g: Graph, x: Tensor, indices: list[int], axis: int) -> Tensor:
    return g.move("GATHER", x, indices, table=options("Gather", axis=axis))


def inverted_residual(g: Graph, x: Tensor, expansion: int, depth: int, stride: int) -> Tensor:
    y = g.conv(x, expansion * x.shape[-1], act="RELU6") if expansion > 1 else x
    y = g.conv(g.depthwise(y, 3, stride, act="RELU6"), depth)
    return g.add(x, y) if y.shape == x.shape else y


def logits(g: Graph, x: Tensor, classes: int) -> Tensor:
    return g.dense(g.reduce("MEAN", x, (1, 2), keep_dims=False), classes)


def transpose(g: Graph, x: Tensor, *order: int) -> Tensor:
    return g.move("TRANSPOSE", x, order)


def local_norm(g: Graph, x: Tensor) -> Tensor:
    """Float arithmetic across channels, which no NPU operation can do."""
    table = options("LocalResponseNormalization", radius=2, bias=1.5, alpha=0.03, beta=0.75)
    return g.convert(g.apply("LOCAL_RESPONSE_NORMALIZATION", [g.convert(x, "float32")], table), x.dtype)
