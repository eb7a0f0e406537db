"""The models in resources/examples. Their weights are random: they are for looking at schedules, not for use."""

from __future__ import annotations

from cases import Suite
from flat import Tensor
from graph import Graph
from idioms import inverted_residual, local_norm, logits

SUITE = Suite(probing=False)


@SUITE.case()
def image_classifier(g: Graph) -> Tensor:
    """Wide expansions that cascade, then heavy weights that gain from DMA: the limit moves both SRAM and time."""
    x = g.conv(g.input(1, 64, 64, 3), 16, 3, 2, act="RELU6")
    for expansion, depth, stride in ((4, 16, 1), (6, 24, 2), (6, 24, 1), (6, 32, 1)):
        x = inverted_residual(g, x, expansion, depth, stride)
    x = g.conv(g.conv(x, 96, 3, act="RELU6"), 64, 3, 2, act="RELU6")
    return logits(g, x, 32)


@SUITE.case()
def keyword_spotter(g: Graph) -> Tensor:
    """Depthwise-separable layers on a spectrogram. Its first RESHAPE can be a NOP, and its last a bypass."""
    x = g.conv(g.reshape(g.input(1, 490), 1, 49, 10, 1), 48, (10, 4), 2, act="RELU")
    for _ in range(3):
        x = g.conv(g.depthwise(x, act="RELU"), 48, act="RELU")
    return g.softmax(g.dense(g.reshape(g.pool("AVERAGE", x, 5, 5), 1, 240), 12))


@SUITE.case()
def segmenter(g: Graph) -> Tensor:
    """A U-Net whose skips outlive a float normalisation, which runs on the CPU between two NPU regions."""
    fine = g.conv(g.input(1, 64, 64, 3), 16, 3, 2, act="RELU")
    middle = g.conv(g.conv(fine, 32, 3, act="RELU"), 32, 3, 2, act="RELU")
    x = g.conv(local_norm(g, g.conv(middle, 32, 3, 2, act="RELU")), 32, 3, act="RELU")
    x = g.add(g.resize("NEAREST_NEIGHBOR", x, 16), middle)
    x = g.add(g.transpose_conv(x, 16, 2, 2, act="RELU"), fine)
    return g.conv(g.conv(x, 32, 3, act="RELU"), 4)
