"""Loops and branches as TensorFlow's converter writes them, each in subgraphs of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import tensorflow as tf
from keras import KerasTensor, layers

from cases import Case
from keras_cases import Network, export

Step = Callable[[tf.Tensor], tf.Tensor]
CASES: list[Case] = []


def add(name: str, purpose: str, shape: Sequence[int], network: Network, batch: int | None = 1) -> None:
    CASES.append(Case(name, purpose, export(network, shape, batch=batch).make))


class Flow(layers.Layer):
    """Runs `flow` on its input and on some layers that keep its shape."""

    def __init__(self, flow: Callable[..., tf.Tensor], *parts: layers.Layer) -> None:
        super().__init__()
        self.flow = flow
        self.parts = list(parts)

    def build(self, shape: Sequence[int]) -> None:
        for part in self.parts:
            part.build(shape)

    def call(self, x: tf.Tensor) -> tf.Tensor:
        return self.flow(x, *self.parts)

    def compute_output_shape(self, shape: Sequence[int]) -> Sequence[int]:
        return shape


def repeat(x: tf.Tensor, step: Step, turns: int = 3) -> tf.Tensor:
    return tf.while_loop(lambda i, _: i < turns, lambda i, y: (i + 1, step(y)), (0, x))[1]


def choose(x: tf.Tensor, first: Step, second: Step) -> tf.Tensor:
    return tf.cond(x[0, 2, 2, 0] > x[0, 9, 9, 0], lambda: first(x), lambda: second(x))


def conv() -> layers.Layer:
    return layers.Conv2D(8, 3, padding="same", activation="tanh")


def around(flow: Callable[..., tf.Tensor], parts: int) -> Network:
    """A shortcut passes the subgraphs by, so that its tensor must outlive them."""

    def network(x: KerasTensor) -> KerasTensor:
        x = conv()(x)
        return layers.Conv2D(4, 1)(Flow(flow, *(conv() for _ in range(parts)))(x) + x)

    return network


def scan(x: tf.Tensor, cell: Step) -> tf.Tensor:
    """A recurrent layer, which reads one step of its input in each turn. The converter crashes on Keras's own."""
    steps = tf.transpose(x, (1, 0, 2))[:, :, None]
    _, state = tf.while_loop(
        lambda i, _: i < x.shape[1], lambda i, h: (i + 1, cell(h + tf.gather(steps, i))), (0, x[:, :1]))
    return x + state


IMAGE = (12, 12, 3)
add("while_convolutions", "A loop over two convolutions.", IMAGE,
    around(lambda x, a, b: repeat(x, lambda y: b(a(y))), 2))
add("while_open_batch", "The same, with a batch of None.", IMAGE, around(repeat, 1), batch=None)
add("while_nested", "A loop in a loop.", IMAGE, around(lambda x, a, b: repeat(x, lambda y: b(repeat(y, a, 2)), 2), 2))
add("if_convolutions", "A convolution in each branch.", IMAGE, around(choose, 2))
add("recurrent_loop", "A loop that gathers from a sequence.", (5, 6),
    lambda x: Flow(scan, layers.Dense(8, activation="tanh"))(layers.Dense(8)(x)), batch=None)
