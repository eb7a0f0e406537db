weir_layer(cpu USES model formats/tflite)
weir_core_library()
