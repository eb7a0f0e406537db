weir_layer(compiler USES model settings program formats cpu npu graph lower schedule emit analyse edit verify match)
weir_core_library()
