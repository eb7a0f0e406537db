weir_test_suite(lower LINKS weir_lower weir_test_support)
# Every case goes through this file's loops.
set_source_files_properties(graph_runner.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang>:-O2>)
