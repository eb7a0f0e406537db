weir_layer(cpu USES model settings formats/tflite)
weir_core_library()
