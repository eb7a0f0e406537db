add_executable(bench_schedules EXCLUDE_FROM_ALL schedules.cpp)
add_executable(bench_speed EXCLUDE_FROM_ALL speed.cpp)

add_library(weir_bench STATIC EXCLUDE_FROM_ALL figures.cpp growth.cpp process.cpp table.cpp)
target_link_libraries(weir_bench PUBLIC weir_compiler weir_test_models)
target_link_libraries(bench_schedules PRIVATE weir_bench)
target_link_libraries(bench_speed PRIVATE weir_bench)
add_dependencies(bench_speed weirc)
add_dependencies(tests bench_schedules bench_speed)
