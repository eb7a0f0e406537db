weir_layer(edit USES model reference settings analyse)
weir_core_library()
