weir_test_suite(weirc LINKS weir_test_support)
add_dependencies(test_weirc weirc)
target_compile_definitions(test_weirc PRIVATE WEIRC_PATH="$<TARGET_FILE:weirc>")
