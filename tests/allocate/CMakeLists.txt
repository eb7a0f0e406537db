weir_test_suite(allocate LINKS weir_allocate)
