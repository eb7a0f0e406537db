"""Small networks written in Keras and passed through the TFLite converter, so that they look like real exports."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import KerasTensor, layers, ops

from cases import Case
from data_sets import DataSets
from graph import scenery

Network = Callable[..., KerasTensor | Sequence[KerasTensor]]

CALIBRATION_SETS = 8
CASES: list[Case] = []


def _randomise(model: keras.Model, rng: np.random.Generator) -> None:
    for weight in model.weights:
        shape = tuple(weight.shape)
        if weight.name == "kernel":
            depthwise = "depthwise" in weight.path
            fan_in = np.prod(shape[:-2] if depthwise else shape[:-1])
            gains = rng.uniform(0.7, 1.3, shape[-2:] if depthwise else shape[-1])
            weight.assign(rng.normal(0, np.sqrt(1.6 / fan_in), shape) * gains)
        elif weight.name in ("gamma", "moving_variance"):
            weight.assign(rng.uniform(0.7, 1.3, shape))
        else:
            weight.assign(rng.normal(0, 0.15, shape))


def _convert(model: keras.Model, samples: DataSets, dtype: str, interface: str) -> bytes:
    def representative() -> Iterator[list[np.ndarray]]:
        yield from samples

    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if dtype != "float32":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = representative
        converter.target_spec.supported_ops = [
            tf.lite.OpsSet.TFLITE_BUILTINS_INT8
            if dtype == "int8"
            else tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8
        ]
        converter.inference_input_type = converter.inference_output_type = tf.as_dtype(interface)
    with contextlib.redirect_stdout(io.StringIO()):
        return bytes(converter.convert())


def _stored(real: np.ndarray, detail: dict[str, Any]) -> np.ndarray:
    scale, zero = detail["quantization"]
    if not scale:
        return real
    limits = np.iinfo(detail["dtype"])
    return np.clip(np.rint(real / scale) + zero, limits.min, limits.max).astype(detail["dtype"])


def export(
    network: Network, shape: Sequence[int], dtype: str = "int8", interface: str = "", batch: int | None = 1
) -> Case:
    """A case from a function of one Keras input. `interface` is the type of the model's input and outputs."""

    def make(rng: np.random.Generator) -> tuple[bytes, DataSets]:
        keras.backend.clear_session()
        x = keras.Input(shape, batch_size=batch, name="input")
        model = keras.Model(x, network(x))
        _randomise(model, rng)
        samples = [[(scenery(rng, (1, *shape)) * 5 - 2.2).astype(np.float32)] for _ in range(CALIBRATION_SETS)]
        flat = _convert(model, samples, dtype, interface or dtype)
        (detail,) = tf.lite.Interpreter(model_content=flat).get_input_details()
        return flat, [[_stored(real, detail)] for (real,) in samples[:2]]

    return Case(network.__name__, network.__doc__ or "", make)


def case(*shape: int, **style: Any) -> Callable[[Network], Network]:
    def register(network: Network) -> Network:
        CASES.append(export(network, shape, **style))
        return network

    return register


def conv(x: KerasTensor, depth: int, kernel: int = 1, stride: int = 1, act: str | None = "relu") -> KerasTensor:
    x = layers.BatchNormalization()(layers.Conv2D(depth, kernel, stride, "same", use_bias=False)(x))
    return layers.Activation(act)(x) if act else x


def depthwise(x: KerasTensor, kernel: int, stride: int, act: str) -> KerasTensor:
    return layers.Activation(act)(layers.BatchNormalization()(layers.DepthwiseConv2D(kernel, stride, "same")(x)))


def upsample(x: KerasTensor, interpolation: str = "nearest") -> KerasTensor:
    """UpSampling2D would export its nearest-neighbour mode as TILE and RESHAPE; Resizing gives a real resize."""
    return layers.Resizing(2 * x.shape[1], 2 * x.shape[2], interpolation)(x)


def classifier(x: KerasTensor, classes: int) -> KerasTensor:
    return layers.Dense(classes)(layers.GlobalAveragePooling2D()(x))


def small_classifier(x: KerasTensor) -> KerasTensor:
    x = layers.MaxPooling2D()(conv(x, 8, 3))
    x = conv(x, 12, 3, 2)
    return layers.Dense(24)(layers.Flatten()(x))


@case(32, 32, 3)
def resnet_blocks(x: KerasTensor) -> KerasTensor:
    """Residual blocks with identity and projection shortcuts, global pooling and a softmax."""
    x = conv(x, 16, 3)
    for depth, stride in ((16, 1), (24, 2), (32, 2)):
        shortcut = x if stride == 1 else conv(x, depth, 1, stride, None)
        x = layers.ReLU()(conv(conv(x, depth, 3, stride), depth, 3, act=None) + shortcut)
    return layers.Softmax()(classifier(x, 10) * 0.5)


def inverted_residuals(x: KerasTensor) -> KerasTensor:
    x = conv(x, 8, 3, 2, "relu6")
    for depth, stride in ((8, 1), (16, 2), (16, 1), (24, 2)):
        y = conv(depthwise(conv(x, 6 * x.shape[-1], act="relu6"), 3, stride, "relu6"), depth, act=None)
        x = x + y if stride == 1 else y
    return x


@case(80, 80, 3)
def mobilenet_blocks(x: KerasTensor) -> KerasTensor:
    """Inverted residual blocks: sixfold expansions that cascade while a shortcut stays alive."""
    return inverted_residuals(x)


@case(48, 48, 3, dtype="int16")
def mobilenet_blocks_i16(x: KerasTensor) -> KerasTensor:
    """Inverted residual blocks with 16-bit activations."""
    return inverted_residuals(x)


@case(35, 35, 3)
def inception_branches(x: KerasTensor) -> KerasTensor:
    """Four-way branches joined at unaligned depths, then a reduction block."""
    x = conv(x, 24, 3)
    factored = layers.Conv2D(12, (7, 1), padding="same", activation="relu")(conv(x, 8))
    factored = layers.Conv2D(12, (1, 7), padding="same", activation="relu")(factored)
    pooled = conv(layers.AveragePooling2D(3, 1, "same")(x), 6)
    x = layers.Concatenate()([conv(x, 10), conv(conv(x, 8), 16, 5), factored, pooled])
    x = layers.Concatenate()([conv(x, 20, 3, 2), layers.MaxPooling2D(3, 2, "same")(x)])
    return conv(x, 8)


@case(48, 48, 3)
def unet_skips(x: KerasTensor) -> KerasTensor:
    """A U-Net with long skips, upsampling by transposed convolution, nearest neighbour and bilinear in turn."""
    skips = []
    for depth in (8, 16, 24):
        skips.append(conv(x, depth, 3))
        x = layers.MaxPooling2D()(skips[-1])
    x = conv(x, 32, 3)
    for up in (layers.Conv2DTranspose(16, 2, 2), upsample, lambda x: upsample(x, "bilinear")):
        skip = skips.pop()
        x = conv(layers.Concatenate()([up(x), skip]), skip.shape[-1], 3)
    return conv(x, 3, act=None)


@case(64, 64, 3)
def yolo_neck(x: KerasTensor) -> list[KerasTensor]:
    """SiLU, split-and-concatenate blocks, pyramid pooling, an upsampling path and two heads."""

    def silu(x: KerasTensor, depth: int, kernel: int = 1, stride: int = 1) -> KerasTensor:
        return conv(x, depth, kernel, stride, "silu")

    def split_block(x: KerasTensor, depth: int) -> KerasTensor:
        a, b = ops.split(silu(x, depth), 2, axis=-1)
        return silu(layers.Concatenate()([a, b, b + silu(b, depth // 2, 3)]), depth)

    fine = split_block(silu(silu(x, 12, 3, 2), 24, 3, 2), 24)
    pyramid = [silu(silu(fine, 32, 3, 2), 16)]
    for _ in range(3):
        pyramid.append(layers.MaxPooling2D(5, 1, "same")(pyramid[-1]))
    coarse = silu(layers.Concatenate()(pyramid), 32)
    fine = split_block(layers.Concatenate()([upsample(coarse), fine]), 24)
    return [layers.Reshape((-1, 7))(layers.Conv2D(14, 1)(level)) for level in (fine, coarse)]


@case(48, 48, 3)
def squeeze_excite(x: KerasTensor) -> KerasTensor:
    """MobileNetV3-style blocks: HARD_SWISH, and a global mean that gates the tensor it came from."""
    x = conv(x, 16, 3, 2, "hard_silu")
    for kernel, stride, gate in ((3, 1, "hard_sigmoid"), (5, 2, "sigmoid")):
        y = depthwise(conv(x, 56, act="hard_silu"), kernel, stride, "hard_silu")
        squeezed = layers.Conv2D(14, 1, activation="relu")(layers.GlobalAveragePooling2D(keepdims=True)(y))
        y = conv(y * layers.Conv2D(56, 1, activation=gate)(squeezed), 16, act=None)
        x = x + y if stride == 1 else y
    return x


@case(12, 32)
def transformer_block(x: KerasTensor) -> KerasTensor:
    """Layer normalisation, two-head self-attention and a feed-forward layer over 12 tokens."""

    def heads(x: KerasTensor) -> KerasTensor:
        return ops.transpose(ops.reshape(layers.Dense(32)(x), (1, 12, 2, 16)), (0, 2, 1, 3))

    def normalise(x: KerasTensor) -> KerasTensor:
        centred = x - ops.mean(x, -1, keepdims=True)
        unit = centred * ops.rsqrt(ops.mean(centred * centred, -1, keepdims=True) + 1e-3)
        return layers.BatchNormalization()(unit)  # at inference, just a gain and an offset per channel

    y = normalise(x)
    scores = ops.matmul(heads(y), ops.transpose(heads(y), (0, 1, 3, 2))) * 0.2
    attended = ops.transpose(ops.matmul(ops.softmax(scores), heads(y)), (0, 2, 1, 3))
    x = x + layers.Dense(32)(ops.reshape(attended, (1, 12, 32)))
    return x + layers.Dense(32)(layers.Dense(64, activation="relu")(normalise(x)))


@case(10, 24)
def layer_norm_export(x: KerasTensor) -> KerasTensor:
    """Keras LayerNormalization, which the converter leaves with a float NEG in the middle."""
    return layers.Dense(16)(layers.LayerNormalization()(layers.Dense(24)(x)))


@case(400, 13)
def audio_conv1d(x: KerasTensor) -> KerasTensor:
    """Conv1D layers (long, strided, causal and dilated) wrapped in the converter's reshapes: a height of 1."""
    x = layers.LeakyReLU(0.2)(layers.Conv1D(32, 24, 2, "same")(x))
    for dilation in (1, 2):
        x = x + layers.Conv1D(32, 3, padding="causal", dilation_rate=dilation, activation="relu")(x)
    x = layers.Conv1D(48, 7, padding="same", activation="relu")(layers.MaxPooling1D(4)(x))
    return layers.Conv1D(29, 1)(x)


@case(20, 20, 3, interface="float32")
def float_interface(x: KerasTensor) -> KerasTensor:
    """float32 input and output, with QUANTIZE and DEQUANTIZE at the ends."""
    return small_classifier(x)


@case(20, 20, 3, interface="uint8")
def uint8_interface(x: KerasTensor) -> KerasTensor:
    """uint8 input and output around an int8 network."""
    return small_classifier(x)


@case(24, 24, 3, batch=None)
def dynamic_batch(x: KerasTensor) -> KerasTensor:
    """Every shape signature begins with -1."""
    return classifier(conv(conv(x, 12, 3, 2), 24, 3, 2), 32)


@case(20, 20, 3, batch=None)
def dynamic_batch_flatten(x: KerasTensor) -> KerasTensor:
    """With a dynamic batch, Flatten computes its shape at run time from SHAPE, STRIDED_SLICE and PACK."""
    return small_classifier(x)


@case(20, 20, 3, dtype="float32")
def all_float(x: KerasTensor) -> KerasTensor:
    """Not quantised at all: nothing can run on the NPU."""
    return small_classifier(x)
