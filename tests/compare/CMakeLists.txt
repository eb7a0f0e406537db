weir_test_suite(compare LINKS weir_test_support weir_ui)
