find_package(rapidcheck REQUIRED)
weir_test_suite(weights LINKS weir_test_support weir_weights weir_npu weir_verify rapidcheck)
