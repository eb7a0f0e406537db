weir_layer(graph USES model program weights npu)
weir_core_library()
