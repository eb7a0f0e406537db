weir_test_suite(report LINKS weir_test_support weir_report)
# The exported C is tested by compiling it.
target_compile_definitions(test_report PRIVATE WEIR_COMPILER="${CMAKE_CXX_COMPILER}")
