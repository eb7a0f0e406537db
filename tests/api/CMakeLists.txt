weir_test_suite(api LINKS weir_test_support Weir::Weir)
