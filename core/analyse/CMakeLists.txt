weir_layer(analyse USES model settings program cpu npu)
weir_core_library()
