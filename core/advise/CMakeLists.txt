weir_layer(advise USES model settings graph analyse edit compiler)
weir_core_library()
