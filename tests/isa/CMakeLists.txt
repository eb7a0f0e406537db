weir_test_suite(isa LINKS weir_test_support weir_isa)
