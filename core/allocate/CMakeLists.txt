weir_layer(allocate)
weir_core_library()
