weir_layer(analyse USES model settings program npu)
weir_core_library()
