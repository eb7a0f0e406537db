weir_layer(emit USES settings program formats weights npu npu/u55 schedule)
weir_core_library()
# A test has the linker take another file for this one.
set_source_files_properties(block_dependency.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
