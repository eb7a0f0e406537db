weir_test_suite(tuner LINKS weir_test_support weir_test_board weir_test_programs weir_ui)
target_precompile_headers(test_tuner PRIVATE ${PROJECT_SOURCE_DIR}/ui/precompiled.h <QTest>)
add_dependencies(test_tuner weir weirc)
target_compile_definitions(test_tuner PRIVATE WEIR_PROGRAM="$<TARGET_FILE:weir>" WEIRC="$<TARGET_FILE:weirc>")
