weir_test_suite(corpus LINKS weir_test_judge)
