"""Small graphs, built operator by operator, for scheduling and for corner cases of graph structure."""

from __future__ import annotations

from cases import Suite
from flat import Quant, Tensor, options
from graph import Graph
from idioms import depth_to_space, gather, local_norm

SUITE = Suite(probing=False)


# Cascades and weight buffering


@SUITE.case()
def cascade_conv_chain(g: Graph) -> Tensor:
    """Plain convolutions whose inner feature maps dwarf the input and output."""
    x = g.conv(g.input(1, 64, 48, 3), 16, 3, act="RELU")
    x = g.conv(x, 32, 3, act="RELU")
    x = g.conv(x, 16, 3, 2, act="RELU")
    return g.conv(x, 8, 3, 2)


@SUITE.case("int8 uint8")
def cascade_separable(g: Graph) -> Tensor:
    """Depthwise and pointwise pairs with stride 2 and an odd height at every level."""
    x = g.conv(g.input(1, 97, 65, 3), 16, 3, 2, act="RELU6")
    for depth, stride in ((40, 1), (48, 2), (56, 1), (24, 2)):
        x = g.conv(g.depthwise(x, 3, stride, act="RELU6"), depth, act="RELU6")
    return x


@SUITE.case("int8 int16")
def cascade_dilated(g: Graph) -> Tensor:
    """Dilation, tall kernels, VALID padding and stride 3: every stripe needs many more rows than it yields."""
    x = g.conv(g.input(1, 71, 40, 2), 24, 3, act="RELU", dilation=2)
    x = g.depthwise(x, 5, padding="VALID", dilation=2)
    x = g.conv(x, 20, (9, 1), act="RELU")
    return g.conv(x, 8, 5, 3)


@SUITE.case()
def cascade_pools(g: Graph) -> Tensor:
    """Padded and unpadded pools between convolutions, with rows left unread at the bottom."""
    x = g.conv(g.input(1, 83, 61, 1), 24, 5, act="RELU")
    x = g.pool("AVERAGE", x, 3, 1, "SAME")
    x = g.pool("MAX", x, 3, 2, "SAME")
    x = g.conv(x, 40, 3, 1, "VALID", "RELU")
    x = g.pool("MAX", x, 3, 3)
    return g.pool("AVERAGE", x, 2, 2)


@SUITE.case()
def cascade_elementwise(g: Graph) -> Tensor:
    """Elementwise operators, lookup tables and an explicit PAD inside one chain."""
    x = g.conv(g.input(1, 60, 56, 3), 24, 3)
    x = g.apply("HARD_SWISH", [x])
    x = g.add(g.mul(x, g.noise(24, span=(0.5, 1.5))), g.noise(24))
    x = g.depthwise(g.pad(x, (0, 0), (1, 1), (1, 1), (0, 0)), 3, 2, "VALID")
    x = g.leaky_relu(g.conv(x, 48), 0.1)
    return g.tanh(g.conv(x, 6, 3, 2))


@SUITE.case()
def cascade_two_peaks(g: Graph) -> Tensor:
    """Two memory peaks around a narrow waist, upsampling in the second, and a skip that outlives both."""
    skip = g.conv(g.input(1, 56, 56, 2), 4, 3, 2)
    x = g.conv(g.depthwise(g.conv(skip, 96, act="RELU"), 3, 2, act="RELU"), 8)
    x = g.transpose_conv(x, 32, 3, 2, act="RELU")
    x = g.resize("NEAREST_NEIGHBOR", x, 56)
    return g.add(g.conv(g.depthwise(x, 3, act="RELU"), 4, 3, 2), skip)


@SUITE.case()
def weight_heavy(g: Graph) -> Tensor:
    """Weights far larger than the feature maps, so that buffering them in depth slices by DMA matters."""
    x = g.conv(g.input(1, 12, 12, 32), 96, 3, act="RELU")
    x = g.conv(x, 136, 3, 2, act="RELU", density=0.4)
    x = g.conv(x, 40, act="RELU")
    return g.dense(x, 24, flatten=True)


@SUITE.case("int8 int16")
def shared_weights_unrolled(g: Graph) -> Tensor:
    """A DeepSpeech-like unrolled recurrence: five FULLY_CONNECTED share one weight tensor and one bias tensor,
    each with its own input scale, so one encoding of the weights needs five sets of scales."""
    steps = g.split(g.dense(g.input(5, 40), 48, "RELU"), 5, 0)
    state, states, weights, bias = g.input(1, 48, span=(-1, 1)), [], None, None
    for frame in steps:
        x = g.add(frame, state)
        weights = weights or g.weights(x, (48, 48), 0, per_channel=False)
        bias = bias or g.bias(x, weights, 0)
        state = g.tanh(g.dense_with(x, weights, bias))
        states.append(state)
    return g.dense(g.concat(states, 0), 29)


@SUITE.case()
def shared_weights_conv(g: Graph) -> list[Tensor]:
    """One set of convolution weights used at two resolutions, two dilations and three input scales."""
    fine = g.conv(g.input(1, 20, 20, 3), 24, 3, act="RELU")
    coarse = g.conv(fine, 24, 3, 2)
    first = g.conv(fine, 8, 3)
    _, weights, bias = g.operators[-1].inputs

    def again(x: Tensor, dilation: int) -> Tensor:
        table = options("Conv2D", strideH=1, strideW=1, dilationHFactor=dilation, dilationWFactor=dilation)
        return g.apply("CONV_2D", [x, weights, bias], table)

    return [first, again(coarse, 1), again(g.depthwise(coarse), 2)]


# Reshapes: which can vanish, and which must become a copy


@SUITE.case()
def reshape_bypass(g: Graph) -> Tensor:
    """Reshapes between NPU operators, each with one producer and one consumer: none needs a copy."""
    x = g.reshape(g.conv(g.input(1, 12, 10, 3), 20, 3, act="RELU"), 1, 6, 16, 25)
    x = g.reshape(g.conv(x, 7, 3, 2), 1, 168)
    return g.dense(x, 32)


@SUITE.case()
def reshape_shared_input(g: Graph) -> list[Tensor]:
    """The input of two reshapes is also read, later, in its own shape, so it must be preserved."""
    x = g.conv(g.input(1, 9, 7, 4), 10, 3)
    flat = g.dense(g.reshape(x, 1, 630), 24)
    turned = g.add(g.reshape(x, 1, 7, 18, 5), g.noise(5))
    return [flat, turned, g.pool("MAX", x, 2, 2)]


@SUITE.case()
def reshape_after_cpu(g: Graph) -> Tensor:
    """One reshape reads what a CPU operator wrote; another feeds a CPU operator."""
    x = depth_to_space(g, g.conv(g.input(1, 5, 7, 6), 12, 3), 2)
    x = g.conv(g.reshape(x, 1, 14, 5, 6), 8, 3)
    return gather(g, g.reshape(x, 70, 8), [69, 3, 3, 41, 0, 17], 0)


@SUITE.case()
def reshape_input_to_output(g: Graph) -> list[Tensor]:
    """A graph input of 105 bytes goes through a reshape straight to a graph output, and to a convolution too."""
    x = g.input(1, 5, 7, 3)
    return [g.reshape(x, 1, 105), g.conv(x, 8, 3)]


@SUITE.case()
def reshape_chain(g: Graph) -> Tensor:
    """Runs of RESHAPE, SQUEEZE and EXPAND_DIMS at the start, in the middle and at the end; MEAN needs its shape."""
    x = g.reshape(g.reshape(g.input(1, 360), 1, 30, 12), 1, 10, 12, 3)
    x = g.move("SQUEEZE", g.conv(x, 18, 3), table=options("Squeeze", squeezeDims=[0]))
    x = g.move("EXPAND_DIMS", g.reshape(x, 5, 12, 36), 0)
    return g.reshape(g.reshape(g.reduce("MEAN", x, (1, 2)), 6, 6), 36)


@SUITE.case()
def reshape_is_output(g: Graph) -> list[Tensor]:
    """Both sides of a reshape are graph outputs, and its result has a further consumer."""
    x = g.conv(g.input(1, 7, 9, 5), 11, 3)
    rows = g.reshape(x, 21, 33)
    return [rows, g.dense(rows, 6), x]


# Partitioning between NPU and CPU, and the graph's interface


@SUITE.case()
def sandwich_simple(g: Graph) -> Tensor:
    """NPU, then DEPTH_TO_SPACE, which Vela leaves on the CPU, then NPU."""
    x = g.conv(g.conv(g.input(1, 16, 16, 3), 16, 3, act="RELU"), 16, 3)
    return g.conv(g.depthwise(depth_to_space(g, x, 2), 3, 2), 6)


@SUITE.case()
def sandwich_options(g: Graph) -> Tensor:
    """Float LOCAL_RESPONSE_NORMALIZATION and GATHER, whose options matter, split the graph; a skip crosses both."""
    skip = g.conv(g.input(1, 14, 14, 3), 12, 3, act="RELU")
    x = local_norm(g, skip)
    x = gather(g, g.conv(x, 20, 3), [19, 0, 7, 7, 2, 11, 5, 16, 3, 9, 1, 14], 3)
    return g.conv(g.add(x, skip), 8, 3, 2)


@SUITE.case()
def sandwich_parallel(g: Graph) -> list[Tensor]:
    """CPU operators interleaved with independent NPU branches: a good order needs only two NPU regions."""
    x = g.conv(g.input(1, 10, 10, 4), 16, 3, act="RELU")
    branches = [g.conv(depth_to_space(g, g.conv(x, 16, kernel), 2), 5, 3) for kernel in (1, 3, 5)]
    total = g.add(g.add(branches[0], branches[1]), branches[2])
    return [total, g.pool("AVERAGE", x, 2, 2)]


@SUITE.case()
def multi_io(g: Graph) -> list[Tensor]:
    """Three inputs and four outputs of mixed types, listed out of execution order; one output is also consumed."""
    gain, image, depth = g.input(1, 10), g.input(1, 18, 14, 3, dtype="uint8"), g.input(1, 9, 7, 2, dtype="int16")
    features = g.conv(g.convert(image, "int8"), 16, 3, 2, act="RELU")
    wide = g.conv(depth, 16, 3)
    mixed = g.add(features, g.convert(wide, "int8"))
    scaled = g.mul(mixed, g.reshape(g.logistic(g.dense(gain, 16)), 1, 1, 1, 16))
    return [g.convert(g.conv(scaled, 4), "uint8"), features, wide, g.dense(mixed, 20, flatten=True)]


@SUITE.case()
def many_tables(g: Graph) -> Tensor:
    """Twelve different lookup tables, more than fit in the NPU at once, and the first again at the end."""
    first = Quant(0.04, 5)
    x = g.tanh(g.conv(g.input(1, 10, 10, 4), 8, 3, quant=first))
    for step in range(11):
        branch = g.conv(x, 8)
        x = g.add(x, g.logistic(branch) if step % 2 else g.apply("HARD_SWISH", [branch]))
    return g.tanh(g.conv(x, 8, quant=first))
