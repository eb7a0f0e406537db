weir_layer(emit USES settings program formats weights npu schedule)
weir_core_library()
