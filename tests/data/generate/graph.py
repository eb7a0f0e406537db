"""A self-calibrating builder of quantised TFLite graphs.

Each operator is run once in float32 as it is added. That run supplies the shape of its result and the
range from which the result's quantisation is chosen, so a case states neither.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from flat import Operator, Quant, Shape, Subgraph, Tensor, options, run_reference, schema, serialise

Pair = int | tuple[int, int]  # (height, width), or one number for both

SIGNAL = 2.5  # standard deviation that weighted layers aim for: large enough for RELU6 to clip
INT8_VERSIONS = {"CONV_2D": 3, "DEPTHWISE_CONV_2D": 3, "TRANSPOSE_CONV": 3, "FULLY_CONNECTED": 4} | dict.fromkeys(
    "ADD SUB MUL AVERAGE_POOL_2D MAX_POOL_2D CONCATENATION SOFTMAX LOGISTIC TANH MEAN PAD DEQUANTIZE".split(), 2
)


def _pair(value: Pair) -> tuple[int, int]:
    return (value, value) if isinstance(value, int) else value


def _activation(name: str) -> int:
    return int(getattr(schema.ActivationFunctionType, name))


def _window(stride: Pair, padding: str, act: str) -> dict[str, int]:
    height, width = _pair(stride)
    return {
        "strideH": height,
        "strideW": width,
        "padding": getattr(schema.Padding, padding),
        "fusedActivationFunction": _activation(act),
    }


def _dilation(dilation: Pair) -> dict[str, int]:
    return dict(zip(("dilationHFactor", "dilationWFactor"), _pair(dilation)))


def quant_for(low: float, high: float, dtype: str) -> Quant | None:
    """Quantisation covering [low, high] and zero: symmetric for int16, a non-zero zero point for 8 bits."""
    if dtype not in ("int8", "uint8", "int16"):
        return None
    low, high, limits = min(low, 0.0), max(high, 0.0), np.iinfo(dtype)
    if dtype == "int16":
        return Quant(float(f"{max(-low, high) / limits.max:.5g}"))
    scale = float(f"{(high - low) / 255:.5g}")
    zero = round(limits.min - low / scale)
    return Quant(scale, 3 if (zero, dtype) == (0, "int8") else zero)


def scenery(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    """Values in [0, 1] with structure at every size, which unlike white noise survive pooling."""
    total = np.zeros(shape)
    for cell in (1, 3, 8, 24):
        cells = [1 if axis == len(shape) - 1 else cell for axis in range(len(shape))]
        coarse = rng.normal(size=[math.ceil(n / c) for n, c in zip(shape, cells)])
        total += coarse[np.ix_(*(np.arange(n) // c for n, c in zip(shape, cells)))]
    return np.clip(0.5 + total / 9, 0, 1)


class Graph:
    """With `probing`, ranges are skewed so that clamps show: fused activations cut inside the range of the
    type, and other results overflow it a little. Without it, ranges are exact, as a converter makes them."""

    def __init__(self, rng: np.random.Generator, dtype: str, data_sets: int, probing: bool) -> None:
        self.rng = rng
        self.dtype = dtype
        self.data_sets = data_sets
        self.probing = probing
        self.callees: list[Subgraph] = []
        self.inputs: list[Tensor] = []
        self.operators: list[Operator] = []
        self._tensor_count = 0

    def finish(self, outputs: Sequence[Tensor]) -> tuple[bytes, list[list[np.ndarray]]]:
        """The model and its input data sets."""
        data = [[t.quantise(t.samples[k]) for t in self.inputs] for k in range(self.data_sets)]
        return serialise([Subgraph(self.operators, self.inputs, outputs), *self.callees]), data

    # Tensors

    def tensor(self, role: str, shape: Shape, dtype: str, quant: Quant | None) -> Tensor:
        self._tensor_count += 1
        return Tensor(f"{role}_{self._tensor_count}", tuple(shape), dtype, quant)

    def activation(self, role: str, samples: Sequence[np.ndarray], dtype: str, quant: Quant | None) -> Tensor:
        tensor = self.tensor(role, samples[0].shape, dtype, quant)
        tensor.samples = [tensor.dequantise(tensor.quantise(sample)) for sample in samples]
        return tensor

    def input(
        self,
        *shape: int,
        span: tuple[float, float] | None = None,
        quant: Quant | None = None,
        dtype: str | None = None,
        textured: bool = False,
    ) -> Tensor:
        """A graph input whose real values fill `span`, or else all that `quant` can express."""
        dtype = dtype or self.dtype
        if span is None and quant is not None:
            limits = np.iinfo(dtype)
            assert isinstance(quant.scale, float)
            span = ((limits.min - quant.zero) * quant.scale, (limits.max - quant.zero) * quant.scale)
        low, high = span or (-self.rng.uniform(3, 6), self.rng.uniform(3, 6))
        noisy = self.probing and not textured
        draws = [self.rng.random(shape) if noisy else scenery(self.rng, shape) for _ in range(self.data_sets)]
        samples = [low + (high - low) * draw for draw in draws]
        self.inputs.append(self.activation("input", samples, dtype, quant or quant_for(low, high, dtype)))
        return self.inputs[-1]

    def constant(self, real: Any, dtype: str | None = None, quant: Quant | None = None, role: str = "const") -> Tensor:
        real, dtype = np.asarray(real), dtype or self.dtype
        tensor = self.tensor(role, real.shape, dtype, quant or quant_for(real.min(), real.max(), dtype))
        tensor.data = tensor.quantise(real)
        return tensor

    def noise(self, *shape: int, span: tuple[float, float] = (-2, 3), quant: Quant | None = None) -> Tensor:
        """A constant of uniformly random values."""
        return self.constant(self.rng.uniform(*span, shape), quant=quant)

    def ints(self, values: Any, dtype: str = "int32") -> Tensor:
        """A parameter operand: axes, sizes, paddings."""
        return self.constant(values, dtype, role="param")

    def weights(self, x: Tensor, shape: Shape, axis: int, per_channel: bool = True, density: float = 1.0) -> Tensor:
        """Bell-shaped weights sized for input `x`, with a different gain for each index of `axis`."""
        others = tuple(a for a in range(len(shape)) if a != axis)
        gains = np.expand_dims(self.rng.uniform(0.6, 1.4, shape[axis]), others)
        real = self.rng.normal(size=shape) * gains
        if density < 1:
            real *= (self.rng.random(shape) < density) / math.sqrt(density)
        deviation = float(np.std(np.stack(x.samples) - _channel_means(x)))
        real *= SIGNAL / (deviation * math.sqrt(real.size / shape[axis]))
        if x.dtype in ("uint8", "float32"):
            return self.constant(real, x.dtype, role="weights")
        peaks = np.maximum(np.abs(real).max(axis=others), 1e-4)
        scales = [float(f"{peak / 127:.5g}") for peak in (peaks if per_channel else [peaks.max()])]
        return self.constant(real, "int8", Quant(tuple(scales), 0, axis if per_channel else 0), "weights")

    def bias(self, x: Tensor, weights: Tensor, axis: int, dtype: str | None = None) -> Tensor:
        """A random bias that also cancels the mean of `x`, as folded batch normalisation does."""
        assert weights.data is not None
        real = np.moveaxis(weights.dequantise(weights.data), axis, 0)
        means = _channel_means(x)
        if axis != 0:  # depthwise
            means = np.repeat(means, len(real) // len(means)).reshape(-1, 1, 1, 1)
        elif len(means) != real.shape[-1]:  # grouped or flattening
            means = means.mean()
        values = self.rng.normal(0.2, 0.7, len(real)) - (real * means).reshape(len(real), -1).sum(axis=1)
        if x.quant is None:
            return self.constant(values, "float32", role="bias")
        scales = x.scales * weights.scales
        dtype = dtype or ("int64" if x.dtype == "int16" else "int32")
        return self.constant(values, dtype, Quant(tuple(scales.tolist())), "bias")

    # Operators in general

    def apply_multi(
        self,
        code: str,
        inputs: Sequence[Tensor | None],
        table: Any = None,
        count: int = 1,
        quant: Quant | None = None,
        dtype: str | None = None,
    ) -> list[Tensor]:
        """Add an operator with `count` results, calibrated unless `quant` is given."""
        given = [t for t in inputs if t]
        source = next((t for t in given if t.data is None), given[0])
        dtype = dtype or source.dtype
        fused = bool(getattr(table, "fusedActivationFunction", 0))
        outputs = [
            self.activation(code.lower(), samples, dtype, quant or self._calibrate(samples, dtype, fused))
            for samples in self._run_in_float(code, inputs, table, count, dtype)
        ]
        version = INT8_VERSIONS.get(code, 1) if source.dtype == "int8" else 1
        self.operators.append(Operator(code, inputs, outputs, table, version=version))
        return outputs

    def apply(self, code: str, inputs: Sequence[Tensor | None], table: Any = None, **result: Any) -> Tensor:
        return self.apply_multi(code, inputs, table, **result)[0]

    def move(self, code: str, x: Tensor, *params: Any, table: Any = None) -> Tensor:
        """Add an operator that keeps the quantisation of `x` and takes int32 parameters after it."""
        return self.apply(code, [x, *map(self.ints, params)], table, quant=x.quant)

    def apply_stored(
        self, code: str, inputs: Sequence[Tensor], table: Any = None, dtype: str = "", quant: Quant | None = None
    ) -> Tensor:
        """Add an operator that has no float twin, such as a comparison, by running it in its own types."""
        result = self.tensor(code.lower(), (), dtype or inputs[0].dtype, quant)
        self.operators.append(Operator(code, inputs, [result], table))
        fed = [t for t in dict.fromkeys(inputs) if t.data is None]
        data = [[t.quantise(t.samples[k]) for t in fed] for k in range(self.data_sets)]
        outputs = run_reference(serialise([Subgraph(self.operators[-1:], fed, [result])]), data)
        result.shape = outputs[0][0].shape
        result.samples = [result.dequantise(stored) for (stored,) in outputs]
        return result

    def _run_in_float(
        self, code: str, inputs: Sequence[Tensor | None], table: Any, count: int, dtype: str
    ) -> list[Sequence[np.ndarray]]:
        twins = {t: _float_twin(t) for t in inputs if t}
        fed = [twin for twin in twins.values() if twin.samples]
        results = [Tensor(f"result{i}", (), dtype if code == "ARG_MAX" else "float32") for i in range(count)]
        model = serialise([Subgraph([Operator(code, [t and twins[t] for t in inputs], results, table)], fed, results)])
        return list(zip(*run_reference(model, [[t.samples[k] for t in fed] for k in range(self.data_sets)])))

    def _calibrate(self, samples: Sequence[np.ndarray], dtype: str, fused: bool) -> Quant | None:
        low, high = float(np.min(samples)), float(np.max(samples))
        margin = (high - low) * ((0.12 if fused else -0.02) if self.probing else 0)
        return quant_for(low - margin, high + margin, dtype)

    # Weighted layers. `bias` is True, False or the name of the bias type.

    def _optional_bias(self, x: Tensor, weights: Tensor, axis: int, bias: bool | str) -> Tensor | None:
        return self.bias(x, weights, axis, bias if isinstance(bias, str) else None) if bias else None

    def conv(
        self,
        x: Tensor,
        depth: int,
        kernel: Pair = 1,
        stride: Pair = 1,
        padding: str = "SAME",
        act: str = "NONE",
        dilation: Pair = 1,
        groups: int = 1,
        bias: bool | str = True,
        quant: Quant | None = None,
        **weight_style: Any,
    ) -> Tensor:
        weights = self.weights(x, (depth, *_pair(kernel), x.shape[-1] // groups), 0, **weight_style)
        offsets = self.bias(x, weights, 0, bias if isinstance(bias, str) else None)
        if not bias:  # the reference kernel insists on the operand; a converter fills it with zeros too
            offsets.data = np.zeros_like(offsets.data)
        table = options("Conv2D", **_window(stride, padding, act), **_dilation(dilation))
        if isinstance(bias, str):
            table.quantizedBiasType = getattr(schema.TensorType, bias.upper())
        return self.apply("CONV_2D", [x, weights, offsets], table, quant=quant)

    def depthwise(
        self,
        x: Tensor,
        kernel: Pair = 3,
        stride: Pair = 1,
        padding: str = "SAME",
        act: str = "NONE",
        dilation: Pair = 1,
        multiplier: int = 1,
        **weight_style: Any,
    ) -> Tensor:
        weights = self.weights(x, (1, *_pair(kernel), x.shape[-1] * multiplier), 3, **weight_style)
        table = options(
            "DepthwiseConv2D", depthMultiplier=multiplier, **_window(stride, padding, act), **_dilation(dilation)
        )
        return self.apply("DEPTHWISE_CONV_2D", [x, weights, self.bias(x, weights, 3)], table)

    def transpose_conv(
        self,
        x: Tensor,
        depth: int,
        kernel: Pair,
        stride: Pair,
        padding: str = "SAME",
        act: str = "NONE",
        bias: bool = True,
    ) -> Tensor:
        size = [
            n * s + (max(k - s, 0) if padding == "VALID" else 0)
            for n, k, s in zip(x.shape[1:3], _pair(kernel), _pair(stride))
        ]
        weights = self.weights(x, (depth, *_pair(kernel), x.shape[-1]), 0)
        operands = [self.ints([x.shape[0], *size, depth]), weights, x] + ([self.bias(x, weights, 0)] if bias else [])
        return self.apply("TRANSPOSE_CONV", operands, options("TransposeConv", **_window(stride, padding, act)))

    def dense(
        self,
        x: Tensor,
        depth: int,
        act: str = "NONE",
        bias: bool | str = True,
        keep_dims: bool = False,
        flatten: bool = False,
        per_channel: bool = False,
        quant: Quant | None = None,
    ) -> Tensor:
        weights = self.weights(x, (depth, math.prod(x.shape[1:]) if flatten else x.shape[-1]), 0, per_channel)
        return self.dense_with(x, weights, self._optional_bias(x, weights, 0, bias), act, keep_dims, quant)

    def dense_with(
        self,
        x: Tensor,
        weights: Tensor,
        bias: Tensor | None,
        act: str = "NONE",
        keep_dims: bool = False,
        quant: Quant | None = None,
    ) -> Tensor:
        table = options("FullyConnected", fusedActivationFunction=_activation(act), keepNumDims=keep_dims)
        return self.apply("FULLY_CONNECTED", [x, weights, bias], table, quant=quant)

    # Other layers

    def pool(
        self, kind: str, x: Tensor, kernel: Pair, stride: Pair = 1, padding: str = "VALID", act: str = "NONE"
    ) -> Tensor:
        """`kind` is MAX or AVERAGE."""
        height, width = _pair(kernel)
        table = options("Pool2D", filterHeight=height, filterWidth=width, **_window(stride, padding, act))
        return self.move(f"{kind}_POOL_2D", x, table=table)

    def binary(self, code: str, a: Tensor, b: Tensor, act: str = "NONE", quant: Quant | None = None) -> Tensor:
        """ADD, SUB or MUL."""
        table = options(code.title(), fusedActivationFunction=_activation(act))
        if code != "MUL":
            table.potScaleInt16 = False
        return self.apply(code, [a, b], table, quant=quant)

    def add(self, a: Tensor, b: Tensor, act: str = "NONE") -> Tensor:
        return self.binary("ADD", a, b, act)

    def mul(self, a: Tensor, b: Tensor, act: str = "NONE") -> Tensor:
        return self.binary("MUL", a, b, act)

    def _unit_range(self, code: str, x: Tensor, signed: bool, table: Any = None) -> Tensor:
        """An operator whose output quantisation the TFLite specification fixes."""
        fixed = {
            "int8": Quant(1 / 128) if signed else Quant(1 / 256, -128),
            "uint8": Quant(1 / 128, 128) if signed else Quant(1 / 256),
            "int16": Quant(1 / 32768),
        }
        return self.apply(code, [x], table, quant=fixed.get(x.dtype))

    def logistic(self, x: Tensor) -> Tensor:
        return self._unit_range("LOGISTIC", x, signed=False)

    def tanh(self, x: Tensor) -> Tensor:
        return self._unit_range("TANH", x, signed=True)

    def softmax(self, x: Tensor, beta: float = 1.0) -> Tensor:
        return self._unit_range("SOFTMAX", x, signed=False, table=options("Softmax", beta=beta))

    def leaky_relu(self, x: Tensor, alpha: float, quant: Quant | None = None) -> Tensor:
        return self.apply("LEAKY_RELU", [x], options("LeakyRelu", alpha=alpha), quant=quant)

    def reduce(self, code: str, x: Tensor, axes: Any, keep_dims: bool = True, same_quant: bool = False) -> Tensor:
        quant = x.quant if same_quant or code.startswith("REDUCE_") else None
        return self.apply(code, [x, self.ints(axes)], options("Reducer", keepDims=keep_dims), quant=quant)

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        return self.move("RESHAPE", x, shape)

    def pad(self, x: Tensor, *amounts: tuple[int, int]) -> Tensor:
        return self.move("PAD", x, amounts, table=options("Pad"))

    def resize(self, kind: str, x: Tensor, size: Pair, corners: bool = False, half_pixel: bool = False) -> Tensor:
        """`kind` is BILINEAR or NEAREST_NEIGHBOR."""
        table = options("Resize" + kind.title().replace("_", ""), alignCorners=corners, halfPixelCenters=half_pixel)
        return self.move(f"RESIZE_{kind}", x, _pair(size), table=table)

    def split(self, x: Tensor, parts: int | Sequence[int], axis: int) -> list[Tensor]:
        """SPLIT into a number of equal parts, or SPLIT_V into the listed sizes."""
        if isinstance(parts, int):
            return self.apply_multi("SPLIT", [self.ints(axis), x], options("Split", numSplits=parts), parts, x.quant)
        operands = [x, self.ints(parts), self.ints(axis)]
        return self.apply_multi("SPLIT_V", operands, options("SplitV", numSplits=len(parts)), len(parts), x.quant)

    def concat(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        """Only the uint8 kernel rescales, so other parts that differ pass through QUANTIZE, as in an export."""
        quant = parts[0].quant
        if any(part.quant != quant for part in parts):
            values = np.concatenate([np.ravel(part.samples) for part in parts])
            quant = quant_for(values.min(), values.max(), parts[0].dtype)
            if parts[0].dtype != "uint8":
                parts = [part if part.quant == quant else self.convert(part, quant=quant) for part in parts]
        return self.apply("CONCATENATION", parts, options("Concatenation", axis=axis), quant=quant)

    def convert(self, x: Tensor, dtype: str | None = None, quant: Quant | None = None) -> Tensor:
        """QUANTIZE, or DEQUANTIZE when `dtype` is float32."""
        dtype = dtype or x.dtype
        code = "DEQUANTIZE" if dtype == "float32" else "QUANTIZE"
        result = self.activation(code.lower(), x.samples, dtype, quant or self._calibrate(x.samples, dtype, False))
        self.operators.append(Operator(code, [x], [result], version=INT8_VERSIONS.get(code, 1)))
        return result

    def lstm(self, x: Tensor, cells: int, time_major: bool = False, cell_clip: float = 0.0) -> Tensor:
        """A fully integer UNIDIRECTIONAL_SEQUENCE_LSTM with all four gates and no optional feature."""
        batch = x.shape[1 if time_major else 0]
        hidden = Quant(1 / 128, -3) if x.dtype == "int8" else Quant(1 / 32768)

        def gates(width: int, deviation: float) -> list[Tensor]:
            drawn = [self.rng.normal(0, deviation / math.sqrt(width), (cells, width)) for _ in range(4)]
            return [self.constant(w, "int8", Quant(float(f"{np.abs(w).max() / 127:.5g}")), "weights") for w in drawn]

        forward, recurrent = gates(x.shape[-1], 1.5 / float(np.std(x.samples))), gates(cells, 1.5)
        biases = [
            self.constant(self.rng.normal(0.3, 0.5, cells), "int32", Quant(x.scale * w.scale), "bias")
            for w in forward
        ]
        states = [
            replace(self.tensor("output_state", (batch, cells), x.dtype, hidden), variable=True),
            replace(self.tensor("cell_state", (batch, cells), "int16", Quant(2.0**-12)), variable=True),
        ]
        operands = [x, *forward, *recurrent, *[None] * 3, *biases, None, None, *states, *[None] * 4]
        table = options(
            "UnidirectionalSequenceLSTM",
            fusedActivationFunction=_activation("TANH"),
            cellClip=cell_clip,
            timeMajor=time_major,
        )
        result = self.apply("UNIDIRECTIONAL_SEQUENCE_LSTM", operands, table, quant=hidden)
        unused = [self.tensor("gate_intermediate", (0,), "float32", None) for _ in range(4)]
        self.operators[-1].intermediates = [*unused, self.tensor("hidden_intermediate", (0,), x.dtype, hidden)]
        return result


def _channel_means(x: Tensor) -> np.ndarray:
    """The mean of each channel, or the overall mean for each where there are too few positions to tell."""
    rows = np.reshape(x.samples, (-1, x.shape[-1]))
    return rows.mean(axis=0) if len(rows) >= 16 else np.full(x.shape[-1], rows.mean())


def _float_twin(tensor: Tensor) -> Tensor:
    if tensor.quant is None:
        return tensor
    twin = replace(tensor, dtype="float32", quant=None)
    if tensor.data is not None:
        twin.data = tensor.dequantise(tensor.data)
    return twin
