"""Graphs with operators that must stay on the CPU. Their names begin with `mixed_`, which the tests rely on."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from cases import Suite
from flat import Operator, Subgraph, Tensor, options
from graph import Graph
from idioms import local_norm, matmul

SUITE = Suite(probing=False)


def callee(g: Graph, arguments: list[Tensor], build: Callable[..., list[Tensor]]) -> int:
    """Add a subgraph, built from a graph and copies of `arguments`, and return its index."""
    inner = Graph(g.rng, g.dtype, g.data_sets, g.probing)
    inputs = [inner.activation("argument", t.samples, t.dtype, t.quant) for t in arguments]
    g.callees.append(Subgraph(inner.operators, inputs, build(inner, *inputs)))
    return len(g.callees)


def call(g: Graph, code: str, inputs: list[Tensor], table: Any, like: list[Tensor]) -> list[Tensor]:
    """Add an operator that cannot be run alone. Its results are calibrated like the given tensors."""
    outputs = [g.activation(code.lower(), t.samples, t.dtype, t.quant) for t in like]
    g.operators.append(Operator(code, inputs, outputs, table))
    return outputs


def handle(g: Graph, name: str) -> Tensor:
    result = g.tensor("handle", (), "resource", None)
    g.operators.append(Operator("VAR_HANDLE", [], [result], options("VarHandle", container="", sharedName=name)))
    return result


def features(g: Graph) -> Tensor:
    return g.conv(g.input(1, 6, 5, 3), 8, 3)


@SUITE.case()
def mixed_lstm_then_cpu(g: Graph) -> Tensor:
    """A CPU operator ends the model, and its work buffers must not be placed on the LSTM's state."""
    steps = g.lstm(g.input(1, 4, 10), 12)
    wanted = g.input(3, span=(0, 4), dtype="int32")
    return g.apply_stored("GATHER", [steps, wanted], options("Gather", axis=1), quant=steps.quant)


@SUITE.case()
def mixed_if(g: Graph) -> Tensor:
    """IF between NPU regions, with a skip that is live across it. The data sets take different branches."""
    x = features(g)
    condition = g.activation("condition", [np.array([k == 0]) for k in range(g.data_sets)], "bool", None)
    g.inputs.append(condition)
    first = callee(g, [x], lambda inner, y: [inner.conv(y, 8, 3, quant=y.quant)])
    second = callee(g, [x], lambda inner, y: [inner.pool("MAX", y, 2, 1, "SAME")])
    (chosen,) = call(g, "IF", [condition, x], options("If", thenSubgraphIndex=first, elseSubgraphIndex=second), [x])
    return g.conv(g.add(chosen, x), 4)


@SUITE.case()
def mixed_while(g: Graph) -> Tensor:
    """Three turns of a WHILE between NPU regions."""
    x = features(g)
    counter = g.ints([0])
    counter.samples = [np.zeros(1, np.int32)] * g.data_sets

    def go_on(inner: Graph, turn: Tensor, _: Tensor) -> list[Tensor]:
        return [inner.apply_stored("LESS", [turn, inner.ints([3])], dtype="bool")]

    def step(inner: Graph, turn: Tensor, y: Tensor) -> list[Tensor]:
        return [inner.apply_stored("ADD", [turn, inner.ints([1])], options("Add")), inner.conv(y, 8, quant=y.quant)]

    state = [counter, x]
    table = options("While", condSubgraphIndex=callee(g, state, go_on), bodySubgraphIndex=callee(g, state, step))
    return g.conv(g.add(call(g, "WHILE", state, table, state)[1], x), 4)


@SUITE.case()
def mixed_streaming(g: Graph) -> Tensor:
    """A resource variable holds past frames: CALL_ONCE fills it, and it is read before it is assigned."""
    frame = g.dense(g.input(1, 1, 20), 8, keep_dims=True)
    history = g.activation("history", [np.zeros((1, 3, 8))] * g.data_sets, frame.dtype, frame.quant)

    def fill(inner: Graph) -> list[Tensor]:
        start = inner.noise(1, 3, 8, quant=frame.quant)
        return call(inner, "ASSIGN_VARIABLE", [handle(inner, "past"), start], None, [])

    call(g, "CALL_ONCE", [], options("CallOnce", initSubgraphIndex=callee(g, [], fill)), [])
    past = handle(g, "past")
    window = g.concat([*call(g, "READ_VARIABLE", [past], None, [history]), frame], 1)
    call(g, "ASSIGN_VARIABLE", [past, g.move("SLICE", window, (0, 1, 0), (1, 3, 8))], None, [])
    return g.dense(window, 24, flatten=True)


@SUITE.case()
def mixed_embedding(g: Graph) -> Tensor:
    """A GATHER whose indices are data."""
    tokens = g.input(1, 6, span=(0, 30), dtype="int32")
    table = g.noise(30, 16)
    return g.dense(g.apply_stored("GATHER", [table, tokens], options("Gather"), quant=table.quant), 12, keep_dims=True)


@SUITE.case()
def mixed_folded_operand(g: Graph) -> Tensor:
    """A CPU operator reads a tensor that was worked out at compile time."""
    offsets = g.apply("COS", [g.constant(g.rng.uniform(-3, 3, 8), "float32")])
    return g.conv(g.convert(g.binary("MUL", g.convert(features(g), "float32"), offsets), "int8"), 4)


@SUITE.case()
def mixed_island_is_output(g: Graph) -> list[Tensor]:
    """A float tensor inside an island is a graph output too, so the island cannot simply vanish."""
    negated = g.apply("NEG", [g.convert(features(g), "float32")])
    return [g.conv(g.convert(negated, "int8"), 4), negated]


@SUITE.case()
def mixed_reshapes(g: Graph) -> Tensor:
    """Reshapes on both sides of a CPU operator."""
    return g.dense(g.reshape(local_norm(g, g.reshape(features(g), 1, 4, 3, 20)), 6, 40), 7)


@SUITE.case()
def mixed_select(g: Graph) -> Tensor:
    """SELECT_V2 on a comparison."""
    x = features(g)
    other = g.noise(8, quant=x.quant)
    flags = g.apply_stored("GREATER", [g.input(1, 6, 5, 1), g.constant(0.5)], dtype="bool")
    return g.conv(g.apply_stored("SELECT_V2", [flags, x, other], dtype=x.dtype, quant=x.quant), 4)


@SUITE.case("float32")
def mixed_float_layers(g: Graph) -> list[Tensor]:
    """The float kernels with windows and products."""
    x = g.depthwise(g.input(1, 7, 6, 4), 3, 2, act="RELU6", multiplier=2)
    rows = g.reshape(x, 2, 6, 8)
    return [
        *(g.pool(kind, x, 2, 1, "SAME") for kind in ("AVERAGE", "L2")),
        g.transpose_conv(x, 3, 3, 2),
        g.resize("BILINEAR", x, (7, 5), half_pixel=True),
        matmul(g, rows, rows, adjoint_b=True),
    ]


@SUITE.case("float32")
def mixed_float_functions(g: Graph) -> list[Tensor]:
    """The float kernels that work on elements, rows and axes."""
    x, y = g.input(4, 6, 5, span=(-9, 9)), g.input(6, 1, span=(0.5, 2))
    unary = ("CEIL", "FLOOR", "ROUND", "HARD_SWISH", "LOGISTIC", "TANH", "LOG_SOFTMAX", "L2_NORMALIZATION")
    binary = ("FLOOR_DIV", "FLOOR_MOD", "MAXIMUM", "MINIMUM", "PRELU", "SQUARED_DIFFERENCE")
    return [
        *(g.apply(code, [x], options("L2Norm") if code.startswith("L2") else None) for code in unary),
        *(g.apply(code, [x, y]) for code in binary),
        *(g.reduce(code, x, (1,)) for code in ("MEAN", "REDUCE_MAX", "REDUCE_PROD")),
        g.softmax(x, 0.3),
    ]
