# These three serve every dialect, so they may not look at a model's operators, options or real scales.
set(dialect Model Tensor Operator OpCode Options Quantisation FusedActivation PaddingMode)
weir_layer(lower/arrays USES model npu graph WITHOUT ${dialect})
weir_layer(lower/kernels USES graph lower/arrays WITHOUT ${dialect})
weir_layer(lower/passes USES graph weights lower/arrays lower/kernels WITHOUT ${dialect})

weir_layer(lower HEADERS USES model npu graph lower/arrays lower/kernels)
weir_layer(lower/tflite HEADERS USES model reference program lower/arrays lower)
weir_layer(lower/tflite/operators USES model reference lower/arrays lower/kernels lower lower/tflite)
weir_layer(lower/tflite USES model reference settings lower/arrays lower/kernels lower lower/tflite/operators)
weir_layer(lower USES model graph lower/arrays lower/passes lower/tflite)
weir_core_library()
