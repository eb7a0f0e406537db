weir_test_suite(pte LINKS weir_test_support weir_fuzzing)
target_sources(test_pte PRIVATE ../weirc/workbench.cpp)
add_dependencies(test_pte weirc)
# The compiler has its own use for `slots`.
target_compile_definitions(test_pte PRIVATE QT_NO_KEYWORDS WEIRC_PATH="$<TARGET_FILE:weirc>")
