weir_test_suite(edit LINKS weir_test_judge weir_report)
