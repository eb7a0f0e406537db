weir_layer(npu HEADERS USES settings program formats)
weir_layer(npu/u55 USES settings program npu)
weir_layer(npu USES model formats npu/u55)
weir_core_library()

# The search spends its time in small functions of neighbouring files, which are inlined only in a joint build.
set_target_properties(weir_npu PROPERTIES UNITY_BUILD ON)
