weir_test_suite(tuner LINKS weir_test_support weir_ui)
add_dependencies(test_tuner weirc)
target_compile_definitions(test_tuner PRIVATE WEIRC="$<TARGET_FILE:weirc>")
