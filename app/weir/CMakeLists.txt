find_package(Qt6 REQUIRED COMPONENTS Widgets)

add_executable(weir main.cpp)
target_link_libraries(weir PRIVATE weir_ui weir_options)
target_compile_options(weir PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
