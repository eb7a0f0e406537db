weir_layer(npu HEADERS USES settings program formats weights)
weir_layer(npu/u55 USES settings program weights npu)
weir_layer(npu/u85 USES settings program weights npu)
weir_layer(npu USES model settings program formats npu/u55 npu/u85)
weir_core_library()
weir_vectorise(u55/weight_order.cpp)
weir_vectorise(u85/weight_order.cpp)

# The search spends its time in small functions of neighbouring files, which are inlined only in a joint build.
set_target_properties(weir_npu PROPERTIES UNITY_BUILD ON)
# A test has the linker take another file for this one.
set_source_files_properties(u55/block_dependency.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
