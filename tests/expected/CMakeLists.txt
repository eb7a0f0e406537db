weir_test_suite(expected LINKS weir_test_judge)
