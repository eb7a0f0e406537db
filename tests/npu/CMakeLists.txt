weir_test_suite(npu LINKS weir_test_support weir_npu)
