weir_layer(graph USES model program weights)
weir_core_library()
