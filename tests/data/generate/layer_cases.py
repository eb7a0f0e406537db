"""Keras layers as users export them: with the default batch of None, so that shapes are computed at run time."""

from __future__ import annotations

from collections.abc import Sequence

from keras import KerasTensor, layers, ops

from cases import Case
from keras_cases import Network, export

SIGNAL = (16, 6)
IMAGE = (8, 8, 4)
VOLUME = (4, 6, 6, 3)
CASES: list[Case] = []


def add(name: str, shape: Sequence[int], network: Network, dtypes: str = "int8") -> None:
    for dtype in dtypes.split():
        made = export(network, shape, dtype, batch=None)
        CASES.append(Case(name + ("_i16" if dtype == "int16" else ""), f"Keras: {name.replace('_', ' ')}.", made.make))


def dense(x: KerasTensor, units: int = 8) -> KerasTensor:
    return layers.Dense(units)(x)


def pointwise(x: KerasTensor, depth: int = 8) -> KerasTensor:
    return layers.Conv2D(depth, 1)(x)


def dilated_stack(x: KerasTensor) -> KerasTensor:
    x = layers.Conv1D(8, 1)(x)
    for dilation in (1, 2, 4):
        x = x + layers.Conv1D(8, 3, padding="causal", dilation_rate=dilation, activation="relu")(x)
    return dense(layers.GlobalAveragePooling1D()(x), 16)


def squeeze_excite(x: KerasTensor) -> KerasTensor:
    x = pointwise(x)
    gate = layers.Dense(8, activation="sigmoid")(layers.GlobalAveragePooling2D()(x))
    return layers.Multiply()([x, layers.Reshape((1, 1, 8))(gate)])


def encoder(x: KerasTensor) -> KerasTensor:
    x = dense(x)
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 4)(x, x))
    return dense(layers.Flatten()(layers.LayerNormalization()(x + dense(layers.Dense(16, activation="gelu")(x)))), 16)


add("dense_on_sequence", SIGNAL, lambda x: dense(layers.Dense(12, activation="relu")(x)), "int8 int16")
add("dense_on_image", IMAGE, dense)
add("einsum_dense", SIGNAL, lambda x: layers.EinsumDense("abc,cde->abde", (16, 2, 4), bias_axes="de")(x))
add("time_distributed_dense", (4, 6), lambda x: layers.TimeDistributed(layers.Dense(8))(x))
add("time_distributed_conv", VOLUME, lambda x: layers.TimeDistributed(layers.Conv2D(4, 3))(x))

add("conv1d_dilated_same", SIGNAL, lambda x: layers.Conv1D(8, 3, padding="same", dilation_rate=3)(x), "int8 int16")
add("conv1d_dilated_stack", SIGNAL, dilated_stack)
add("conv1d_grouped", SIGNAL, lambda x: layers.Conv1D(8, 3, groups=2)(x))
add("conv1d_transpose", SIGNAL, lambda x: layers.Conv1DTranspose(4, 3, 2, "same")(x))
add("depthwise1d_dilated", SIGNAL, lambda x: layers.DepthwiseConv1D(3, padding="same", dilation_rate=2)(x))
add("separable1d_dilated", SIGNAL, lambda x: layers.SeparableConv1D(8, 3, dilation_rate=2)(x))
add("conv2d_dilated", IMAGE, lambda x: layers.Conv2D(8, 3, padding="same", dilation_rate=2)(x))
add("conv2d_grouped", IMAGE, lambda x: layers.Conv2D(8, 3, groups=2)(x))
add("conv2d_transpose", IMAGE, lambda x: layers.Conv2DTranspose(4, 3, 2, "same")(pointwise(x)), "int8 int16")
add("conv2d_transpose_valid", IMAGE, lambda x: layers.Conv2DTranspose(4, 4, 2, activation="relu")(x))
add("depthwise2d_dilated", IMAGE, lambda x: layers.DepthwiseConv2D(3, padding="same", dilation_rate=2)(x))
add("separable2d_dilated", IMAGE, lambda x: layers.SeparableConv2D(8, 3, padding="same", dilation_rate=3)(x))

add("pools1d", SIGNAL, lambda x: layers.AveragePooling1D(2)(layers.MaxPooling1D(3, 1, "same")(dense(x))))
add("pools2d", IMAGE, lambda x: layers.AveragePooling2D(2)(layers.MaxPooling2D(3, 1, "same")(pointwise(x))))
add("global_max_pool1d", SIGNAL, lambda x: layers.GlobalMaxPooling1D()(dense(x, 24)))
add("global_max_pool2d", IMAGE, lambda x: layers.GlobalMaxPooling2D()(pointwise(x, 24)))
add("global_average_pool3d", VOLUME, lambda x: layers.GlobalAveragePooling3D()(dense(x, 24)))

add("flatten", IMAGE, lambda x: dense(layers.Flatten()(pointwise(x)), 16), "int8 int16")
add("reshape_open_axis", IMAGE, lambda x: dense(layers.Reshape((-1, 16))(pointwise(x))))
add("permute", IMAGE, lambda x: pointwise(layers.Permute((2, 3, 1))(pointwise(x))))
add("repeat_vector", (12,), lambda x: dense(layers.RepeatVector(5)(dense(x))))
add("cropping1d", SIGNAL, lambda x: dense(layers.Cropping1D((2, 3))(x)))
add("cropping2d", IMAGE, lambda x: pointwise(layers.Cropping2D(((1, 2), (0, 3)))(x)))
add("center_crop", IMAGE, lambda x: pointwise(layers.CenterCrop(4, 6)(x)))
add("zero_padding1d", SIGNAL, lambda x: layers.Conv1D(8, 3)(layers.ZeroPadding1D((2, 1))(x)))
add("zero_padding2d", IMAGE, lambda x: layers.Conv2D(8, 3, 2)(layers.ZeroPadding2D(((0, 1), (0, 1)))(x)))
add("upsampling1d", SIGNAL, lambda x: layers.Conv1D(8, 3)(layers.UpSampling1D(2)(x)))
add("upsampling2d_nearest", IMAGE, lambda x: pointwise(layers.UpSampling2D(2)(pointwise(x))))
add("upsampling2d_bilinear", IMAGE, lambda x: pointwise(layers.UpSampling2D(2, interpolation="bilinear")(x)))
add("upsampling3d", (2, 3, 3, 4), lambda x: dense(layers.UpSampling3D(2)(x), 4))
add("resizing", IMAGE, lambda x: pointwise(layers.Resizing(16, 16, "nearest")(x)))

add("batch_norm_sequence", SIGNAL, lambda x: dense(layers.BatchNormalization()(layers.ReLU()(dense(x)))))
add("layer_norm", SIGNAL, lambda x: dense(layers.LayerNormalization()(dense(x))))
add("group_norm", IMAGE, lambda x: pointwise(layers.GroupNormalization(2)(pointwise(x))))
add("rms_norm", SIGNAL, lambda x: dense(layers.RMSNormalization()(dense(x))))
add("unit_norm", SIGNAL, lambda x: layers.UnitNormalization()(x))
add("normalization", IMAGE, lambda x: pointwise(layers.Normalization(mean=[.1, .2, .3, .4], variance=[1, 2, 3, 4])(x)))
add("rescaling_dropout", IMAGE, lambda x: layers.SpatialDropout2D(0.2)(pointwise(layers.Rescaling(0.5, -1)(x))))

for activation in "celu elu exponential gelu hard_sigmoid hard_silu hard_tanh mish selu softmax " \
                  "softplus swish tanh".split():
    add(f"activation_{activation}", SIGNAL, lambda x, name=activation: layers.Activation(name)(dense(x)))
add("activation_glu", SIGNAL, lambda x: layers.Activation("glu")(dense(x)))
add("prelu", IMAGE, lambda x: layers.PReLU(shared_axes=(1, 2))(pointwise(x)))
add("relu_with_threshold", SIGNAL, lambda x: layers.ReLU(4.0, 0.1, 0.5)(dense(x)))
add("softmax_over_time", SIGNAL, lambda x: layers.Softmax(axis=1)(dense(x)))

add("merges", SIGNAL, lambda x: layers.Subtract()([layers.Average()([dense(x), dense(x), dense(x)]),
                                                  layers.Maximum()([dense(x), layers.Minimum()([dense(x)] * 2)])]))
add("concatenate_in_time", SIGNAL, lambda x: layers.Concatenate(1)([dense(x), dense(x)]))
add("dot", SIGNAL, lambda x: layers.Dot((2, 2))([dense(x), dense(x)]))
add("squeeze_excite", IMAGE, squeeze_excite)
add("split_stack", SIGNAL, lambda x: ops.stack(ops.split(dense(x), 2, -1), 1))
add("last_step", SIGNAL, lambda x: dense(dense(x)[:, -1], 24))

add("attention", SIGNAL, lambda x: layers.Attention()([dense(x), dense(x)]))
add("additive_attention", (6, 6), lambda x: layers.AdditiveAttention()([dense(x), dense(x)]))
add("multi_head_attention", SIGNAL, lambda x: layers.MultiHeadAttention(2, 4)(x, x))
add("causal_attention", SIGNAL, lambda x: layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True))
add("grouped_query_attention", SIGNAL, lambda x: layers.GroupQueryAttention(4, 4, 2)(x, x))
add("transformer_encoder", SIGNAL, encoder)

add("simple_rnn_unrolled", (4, 6), lambda x: layers.SimpleRNN(16, unroll=True)(x))
add("gru_unrolled", (4, 6), lambda x: layers.GRU(8, unroll=True, return_sequences=True)(x))
add("lstm_unrolled", (4, 6), lambda x: layers.LSTM(16, unroll=True)(x))
add("bidirectional_unrolled", (3, 6), lambda x: layers.Bidirectional(layers.GRU(8, unroll=True))(x))
add("conv_lstm_unrolled", (2, 6, 3), lambda x: layers.ConvLSTM1D(4, 3, padding="same", unroll=True)(x))
