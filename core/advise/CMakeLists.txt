weir_layer(advise USES model settings graph compiler)
weir_core_library()
