weir_layer(schedule USES model settings program weights npu npu/u55 graph allocate)
weir_core_library()

# The search spends its time in small functions of neighbouring files, which are inlined only in a joint build.
set_target_properties(weir_schedule PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 0)
