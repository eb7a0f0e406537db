weir_test_suite(verify LINKS weir_test_support weir_compiler)
# The compiler has its own uses for `emit` and `slots`.
target_compile_definitions(test_verify PRIVATE QT_NO_KEYWORDS)
