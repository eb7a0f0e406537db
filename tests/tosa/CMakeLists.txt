weir_test_suite(tosa LINKS weir_test_judge weir_fuzzing)
target_sources(test_tosa PRIVATE ../property/trial.cpp ../weirc/workbench.cpp)
add_dependencies(test_tosa weirc)
# The compiler has its own use for `slots`.
target_compile_definitions(test_tosa PRIVATE QT_NO_KEYWORDS WEIRC_PATH="$<TARGET_FILE:weirc>")
