"""Full-size benchmark networks with random weights. They are made on demand and never committed.

The classifiers end in logits: a softmax over many classes is nearly constant and would hide errors.
"""

from __future__ import annotations

from cases import Suite
from flat import Tensor
from graph import Graph
from idioms import inverted_residual, logits

SUITE = Suite(probing=False, data_sets=1)


@SUITE.case()
def mobilenet_v2_224(g: Graph) -> Tensor:
    """MobileNetV2, width 1.0, 224x224."""
    x = g.conv(g.input(1, 224, 224, 3), 32, 3, 2, act="RELU6")
    x = inverted_residual(g, x, 1, 16, 1)
    for depth, repeats, stride in ((24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)):
        for block in range(repeats):
            x = inverted_residual(g, x, 6, depth, stride if block == 0 else 1)
    return logits(g, g.conv(x, 1280, act="RELU6"), 1000)


@SUITE.case()
def resnet50_224(g: Graph) -> Tensor:
    """ResNet-50, 224x224."""
    x = g.pad(g.input(1, 224, 224, 3), (0, 0), (3, 3), (3, 3), (0, 0))
    x = g.pool("MAX", g.conv(x, 64, 7, 2, "VALID", "RELU"), 3, 2, "SAME")
    for depth, repeats, first_stride in ((64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2)):
        for block in range(repeats):
            stride = first_stride if block == 0 else 1
            shortcut = g.conv(x, 4 * depth, 1, stride) if block == 0 else x
            y = g.conv(g.conv(x, depth, 1, stride, act="RELU"), depth, 3, act="RELU")
            x = g.add(shortcut, g.conv(y, 4 * depth), "RELU")
    return logits(g, x, 1000)


@SUITE.case()
def wav2letter_like(g: Graph) -> Tensor:
    """Eleven 1-D convolutions with 24 MB of weights, two thirds of them in one layer."""
    x = g.reshape(g.input(1, 296, 39), 1, 1, 296, 39)
    for depth, kernel, stride in ((250, 48, 2), *[(250, 7, 1)] * 7, (2000, 32, 1), (2000, 1, 1)):
        x = g.leaky_relu(g.conv(x, depth, (1, kernel), (1, stride)), 0.2)
    return g.conv(x, 29)


@SUITE.case()
def deep_2000(g: Graph) -> Tensor:
    """2,000 operators on small feature maps, to expose compile time that grows faster than the graph."""
    x = g.conv(g.input(1, 48, 48, 3), 16, 3, 2, act="RELU")
    while len(g.operators) < 1980:
        depth = int(g.rng.choice([12, 16, 24, 32]))
        x = g.conv(x, depth, 3)
        x = inverted_residual(g, x, int(g.rng.integers(2, 7)), depth, 1)
        x = g.mul(x, g.logistic(g.conv(x, depth)))
        branches = [g.conv(x, 8, act="RELU"), g.conv(g.pool("MAX", x, 3, 1, "SAME"), 8, act="RELU")]
        x = g.tanh(g.concat(branches, 3))
    while len(g.operators) < 1999:
        x = g.conv(x, 16, 3, act="RELU")
    return g.conv(x, 8, 3, 2)
