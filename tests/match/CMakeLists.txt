weir_test_suite(match LINKS weir_test_support weir_compiler weir_report)
# Qt would otherwise make a macro of `slots`.
target_compile_definitions(test_match PRIVATE QT_NO_KEYWORDS)
