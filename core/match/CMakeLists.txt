weir_layer(match USES model program analyse verify/common verify)
weir_core_library()
