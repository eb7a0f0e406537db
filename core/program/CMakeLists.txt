weir_layer(program USES model settings)
weir_core_library()
