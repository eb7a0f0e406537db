find_package(Qt6 REQUIRED COMPONENTS DBus)

weir_test_suite(ui LINKS weir_test_support weir_ui Qt6::DBus)
target_precompile_headers(test_ui PRIVATE ${PROJECT_SOURCE_DIR}/ui/precompiled.h <QTest>)
add_dependencies(test_ui weir)
target_compile_definitions(test_ui PRIVATE WEIR_PROGRAM="$<TARGET_FILE:weir>")

add_executable(bench_views EXCLUDE_FROM_ALL bench/views.cpp)
target_link_libraries(bench_views PRIVATE weir_ui weir_test_models)
target_compile_options(bench_views PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
add_dependencies(tests bench_views)
