"""Graphs that a compiler should simplify: constants to fold, and transposes as PyTorch and ONNX exports leave them."""

from __future__ import annotations

from cases import Suite
from flat import Tensor, options, schema
from graph import Graph
from idioms import gather, strided_slice, transpose

SUITE = Suite(probing=False)


def channels_first(g: Graph, x: Tensor) -> Tensor:
    return transpose(g, x, 0, 3, 1, 2)


def channels_last(g: Graph, x: Tensor) -> Tensor:
    return transpose(g, x, 0, 2, 3, 1)


def features(g: Graph, depth: int = 12) -> Tensor:
    return g.conv(g.input(1, 7, 6, 3), depth, 3)


def shuffle(g: Graph, x: Tensor, groups: int) -> Tensor:
    grouped = g.reshape(x, *x.shape[:3], groups, x.shape[3] // groups)
    return g.reshape(transpose(g, grouped, 0, 1, 2, 4, 3), *x.shape)


def shape_of(g: Graph, x: Tensor) -> Tensor:
    return g.apply_stored("SHAPE", [x], options("Shape", outType=schema.TensorType.INT32), "int32")


@SUITE.case()
def transposes_cancel(g: Graph) -> Tensor:
    """A pair between two convolutions."""
    return g.conv(channels_last(g, channels_first(g, features(g))), 8, 3)


@SUITE.case()
def transposes_merge(g: Graph) -> Tensor:
    """Two that do not cancel are one."""
    return transpose(g, channels_first(g, features(g)), 0, 1, 3, 2)


@SUITE.case()
def transposes_middle_is_output(g: Graph) -> list[Tensor]:
    """A pair cancels for one reader, but its middle is needed too."""
    middle = channels_first(g, features(g))
    return [g.conv(channels_last(g, middle), 8, 3), middle]


@SUITE.case("int8 int16")
def transposes_around_unary(g: Graph) -> Tensor:
    """A pair with two activations inside."""
    return g.conv(channels_last(g, g.tanh(g.leaky_relu(channels_first(g, features(g)), 0.2))), 8, 3)


@SUITE.case()
def transposes_around_constants(g: Graph) -> Tensor:
    """Batch normalisation with channels first: the constants must be transposed instead."""
    x = g.mul(channels_first(g, features(g)), g.noise(12, 1, 1, span=(0.5, 1.5)))
    return g.conv(channels_last(g, g.add(x, g.noise(1, 12, 7, 6))), 8, 3)


@SUITE.case()
def transposes_around_residual(g: Graph) -> Tensor:
    """Both operands of an ADD are transposed."""
    x = features(g)
    return g.conv(channels_last(g, g.add(channels_first(g, x), channels_first(g, g.depthwise(x)))), 8)


@SUITE.case()
def transposes_around_concat(g: Graph) -> Tensor:
    """A concatenation of channels, with channels first."""
    x = features(g)
    return g.conv(channels_last(g, g.concat([channels_first(g, x), channels_first(g, g.conv(x, 5))], 1)), 8, 3)


@SUITE.case()
def transposes_around_pad(g: Graph) -> Tensor:
    """The PAD can fold into the convolution once the pair is gone."""
    x = g.pad(channels_first(g, features(g)), (0, 0), (0, 0), (1, 1), (1, 1))
    return g.depthwise(channels_last(g, x), 3, 2, "VALID")


@SUITE.case()
def transposes_around_slice(g: Graph) -> Tensor:
    """A slice of channels, with channels first."""
    x = strided_slice(g, channels_first(g, features(g)), (0, 3, 0, 1), (1, 10, 7, 6), (1, 1, 1, 1))
    return g.conv(channels_last(g, x), 8, 3)


@SUITE.case()
def transpose_before_mean(g: Graph) -> Tensor:
    """A global average does not care about the order."""
    return g.dense(g.reduce("MEAN", channels_first(g, features(g)), (2, 3), keep_dims=False), 20)


@SUITE.case("int8 uint8")
def transpose_before_dense(g: Graph) -> Tensor:
    """PyTorch's Flatten: the weights' columns can be reordered instead."""
    return g.dense(g.reshape(channels_first(g, features(g, 5)), 1, 210), 20)


@SUITE.case()
def transpose_after_dense(g: Graph) -> Tensor:
    """A decoder's first layer: the weights' rows can be reordered instead."""
    return g.conv(channels_last(g, g.reshape(g.dense(g.input(1, 10), 120, per_channel=True), 1, 6, 5, 4)), 8, 3)


@SUITE.case()
def transpose_of_input(g: Graph) -> Tensor:
    """A channels-first image, padded, for a strided convolution."""
    x = g.pad(g.input(1, 3, 16, 14), (0, 0), (0, 0), (1, 1), (1, 1))
    return g.conv(channels_last(g, x), 8, 3, 2, "VALID")


@SUITE.case()
def transpose_of_unit_axes(g: Graph) -> Tensor:
    """Only axes of size 1 move, so it is a reshape."""
    return g.conv(channels_last(g, g.reshape(g.dense(g.input(1, 10), 24), 1, 24, 1, 1)), 20)


@SUITE.case("int8 int16")
def channel_shuffle(g: Graph) -> Tensor:
    """RESHAPE, TRANSPOSE and RESHAPE between two convolutions."""
    return g.conv(g.depthwise(shuffle(g, features(g, 24), 3)), 8)


@SUITE.case()
def channel_shuffle_unit(g: Graph) -> Tensor:
    """Two ShuffleNet V2 units: split, one branch, concatenate, shuffle."""
    x = features(g, 16)
    for _ in range(2):
        kept, changed = g.split(x, 2, 3)
        x = shuffle(g, g.concat([kept, g.conv(g.depthwise(g.conv(changed, 8, act="RELU")), 8, act="RELU")], 3), 2)
    return g.conv(x, 8)


@SUITE.case()
def channel_shuffle_by_gather(g: Graph) -> Tensor:
    """The same permutation, as a GATHER."""
    return g.conv(gather(g, features(g, 8), [0, 4, 1, 5, 2, 6, 3, 7], 3), 8, 3)


@SUITE.case()
def fold_weights(g: Graph) -> Tensor:
    """Weights that are transposed and reshaped at run time."""
    x = g.input(2, 24)
    stored = g.weights(x, (4, 6, 10), 2, per_channel=False)
    return g.dense_with(x, g.reshape(transpose(g, stored, 2, 0, 1), 10, 24), None)


@SUITE.case()
def fold_operand(g: Graph) -> Tensor:
    """An operand that is worked out from constants, partly in float."""
    offsets = g.convert(g.apply("SIN", [g.constant(g.rng.uniform(-3, 3, 12), "float32")]), "int8")
    return g.add(features(g), g.mul(offsets, g.noise(12)))


@SUITE.case()
def fold_shape_arithmetic(g: Graph) -> Tensor:
    """A RESHAPE whose target comes from SHAPE, GATHER, MUL and CONCATENATION, as ONNX exports write it."""
    x = features(g)
    shape = shape_of(g, x)
    sizes = [g.apply_stored("GATHER", [shape, g.ints([axis])], options("Gather")) for axis in (1, 2, 3)]
    pixels = g.apply_stored("MUL", sizes[:2], options("Mul"))
    target = g.apply_stored("CONCATENATION", [pixels, sizes[2]], options("Concatenation"))
    return g.dense(g.apply_stored("RESHAPE", [x, target], quant=x.quant), 9)


@SUITE.case()
def fold_fill(g: Graph) -> Tensor:
    """FILL with a shape that comes from SHAPE."""
    x = features(g)
    filled = g.apply_stored("FILL", [shape_of(g, x), g.constant(1.3, quant=x.quant)], dtype="int8", quant=x.quant)
    return g.conv(g.concat([x, filled], 3), 8)
