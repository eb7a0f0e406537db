"""Tensors and operators, and their passage to and from the TFLite flatbuffer format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import flatbuffers
import numpy as np
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated

schema = schema_py_generated
Shape = Sequence[int]

OPERATOR_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
BUFFER_ALIGNMENT = 16
# In TensorFlow 2.19 the int8 reference SUM gives wrong sums, and the others have no reference kernel.
NO_REFERENCE = {"SUM", "ELU", "CEIL", "ROUND"}


@dataclass(frozen=True)
class Quant:
    """real = scale * (stored - zero); more than one scale means one per index of `axis`."""

    scale: float | tuple[float, ...]
    zero: int = 0
    axis: int = 0


@dataclass(eq=False)
class Tensor:
    name: str
    shape: Shape
    dtype: str
    quant: Quant | None = None
    data: np.ndarray | None = None  # stored values, for constants only
    samples: list[np.ndarray] = field(default_factory=list)  # real values, one array per data set
    variable: bool = False

    @property
    def scales(self) -> np.ndarray:
        assert self.quant is not None
        return np.array(self.quant.scale, np.float32, ndmin=1)

    @property
    def scale(self) -> float:
        """The only scale, before it is rounded to float32."""
        assert self.quant is not None
        return float(np.ravel(self.quant.scale)[0])

    def _scales(self) -> np.ndarray:
        assert self.quant is not None
        scales = self.scales
        if scales.size == 1:
            return scales[0]
        return scales.reshape([-1 if axis == self.quant.axis else 1 for axis in range(len(self.shape))])

    def quantise(self, real: np.ndarray) -> np.ndarray:
        if self.quant is None:
            return np.asarray(real, self.dtype)
        limits = np.iinfo(self.dtype)
        stored = np.rint(np.float64(real) / self._scales()) + self.quant.zero
        return np.asarray(np.clip(stored, limits.min, limits.max), self.dtype)

    def dequantise(self, stored: np.ndarray) -> np.ndarray:
        if self.quant is None:
            return stored
        return np.asarray((np.float64(stored) - self.quant.zero) * self._scales(), np.float32)


@dataclass
class Operator:
    code: str
    inputs: Sequence[Tensor | None]  # None is an omitted optional operand
    outputs: Sequence[Tensor]
    options: Any = None
    intermediates: Sequence[Tensor] = ()
    version: int = 1


@dataclass
class Subgraph:
    operators: Sequence[Operator]
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]


def options(table: str, **fields: Any) -> Any:
    """A builtin options table, e.g. options("Softmax", beta=1.0)."""
    result = getattr(schema, f"{table}OptionsT")()
    for name, value in fields.items():
        if not hasattr(result, name):
            raise AttributeError(f"{table}Options has no field {name}")
        setattr(result, name, value)
    return result


class _AlignedBuffer(schema.BufferT):  # type: ignore[name-defined]
    def Pack(self, builder: flatbuffers.Builder) -> int:
        if self.data is not None:
            builder.Prep(BUFFER_ALIGNMENT, len(self.data))
        return int(super().Pack(builder))


def _tensor_table(tensor: Tensor, buffer: int) -> Any:
    table = schema.TensorT()
    table.name = tensor.name
    table.shape = list(tensor.shape)
    table.type = getattr(schema.TensorType, tensor.dtype.upper())
    table.buffer = buffer
    table.isVariable = tensor.variable
    table.hasRank = True
    table.quantization = schema.QuantizationParametersT()
    if tensor.quant is not None:
        table.quantization.scale = tensor.scales
        table.quantization.zeroPoint = np.full(len(table.quantization.scale), tensor.quant.zero, np.int64)
        table.quantization.quantizedDimension = tensor.quant.axis
    return table


def _code_table(code: str, version: int) -> Any:
    table = schema.OperatorCodeT()
    table.builtinCode = getattr(schema.BuiltinOperator, code)
    table.deprecatedBuiltinCode = min(table.builtinCode, schema.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES)
    table.version = max(version, 2) if code == "BROADCAST_TO" else version  # its first version was withdrawn
    return table


def _operator_table(op: Operator, code: int, index: dict[Tensor, int]) -> Any:
    table = schema.OperatorT()
    table.opcodeIndex = code
    table.inputs = [index[t] if t else -1 for t in op.inputs]
    table.outputs = [index[t] for t in op.outputs]
    table.intermediates = [index[t] for t in op.intermediates] or None
    if op.options is not None:
        table.builtinOptionsType = getattr(schema.BuiltinOptions, type(op.options).__name__.removesuffix("T"))
        table.builtinOptions = op.options
    return table


def serialise(subgraphs: Sequence[Subgraph]) -> bytes:
    codes = list(dict.fromkeys((op.code, op.version) for graph in subgraphs for op in graph.operators))
    model = schema.ModelT()
    model.version = 3
    model.description = "Weir generated corpus"
    model.operatorCodes = [_code_table(*code) for code in codes]
    model.buffers = [_AlignedBuffer()]  # buffer 0 is empty by convention
    model.subgraphs = []
    for graph in subgraphs:
        used = [t for op in graph.operators for t in (*op.inputs, *op.intermediates, *op.outputs) if t]
        index = {tensor: i for i, tensor in enumerate(dict.fromkeys([*graph.inputs, *used, *graph.outputs]))}
        table = schema.SubGraphT()
        table.name = f"callee_{len(model.subgraphs)}" if model.subgraphs else "main"
        table.tensors = [_tensor_table(tensor, len(model.buffers) + i) for tensor, i in index.items()]
        table.inputs = [index[t] for t in graph.inputs]
        table.outputs = [index[t] for t in graph.outputs]
        table.operators = [_operator_table(op, codes.index((op.code, op.version)), index) for op in graph.operators]
        model.subgraphs.append(table)
        for tensor in index:
            model.buffers.append(_AlignedBuffer())
            if tensor.data is not None:
                model.buffers[-1].data = np.frombuffer(tensor.data.tobytes(), np.uint8)

    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def operator_names(model: bytes) -> list[str]:
    """The operators of the first subgraph, in order; a custom operator goes by its custom code."""
    root = schema.Model.GetRootAs(model)
    graph = root.Subgraphs(0)
    codes = [root.OperatorCodes(graph.Operators(i).OpcodeIndex()) for i in range(graph.OperatorsLength())]
    return [
        (code.CustomCode() or b"").decode() or OPERATOR_NAMES[max(code.BuiltinCode(), code.DeprecatedBuiltinCode())]
        for code in codes
    ]


def resolver_for(model: bytes) -> str:
    """The reference kernels, unless one of them will not serve."""
    return "BUILTIN_REF" if NO_REFERENCE.isdisjoint(operator_names(model)) else "BUILTIN_WITHOUT_DEFAULT_DELEGATES"


def _with_first_tile_version(model: bytes) -> bytes:
    """The reference TILE takes int8, but is not registered under the version that the converter then states."""
    root = schema.ModelT.InitFromPackedBuf(model, 0)
    for code in root.operatorCodes:
        if code.builtinCode == schema.BuiltinOperator.TILE:
            code.version = 1
    builder = flatbuffers.Builder()
    builder.Finish(root.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def run_reference(model: bytes, data_sets: Sequence[Sequence[np.ndarray]]) -> list[list[np.ndarray]]:
    """The outputs of the TFLite reference kernels for each data set, each from freshly reset state."""
    resolver = tf.lite.experimental.OpResolverType[resolver_for(model)]
    if "TILE" in operator_names(model):
        model = _with_first_tile_version(model)
    results = []
    for values in data_sets:
        # Resource variables outlive reset_all_variables(), so each data set has an interpreter of its own.
        interpreter = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=resolver)
        interpreter.allocate_tensors()
        interpreter.reset_all_variables()
        for detail, value in zip(interpreter.get_input_details(), values, strict=True):
            interpreter.set_tensor(detail["index"], value)
        interpreter.invoke()
        results.append([interpreter.get_tensor(detail["index"]) for detail in interpreter.get_output_details()])
    return results
