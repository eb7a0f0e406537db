weir_test_suite(cpu LINKS weir_test_support weir_cpu)
