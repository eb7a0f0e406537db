weir_layer(model)
weir_core_library()
