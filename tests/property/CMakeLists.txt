weir_test_suite(property LINKS weir_test_judge)
