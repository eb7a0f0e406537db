weir_test_suite(analyse LINKS weir_test_support weir_compiler)
# Qt would otherwise make a macro of `slots`.
target_compile_definitions(test_analyse PRIVATE QT_NO_KEYWORDS)
