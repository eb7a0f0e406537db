weir_test_suite(base)
