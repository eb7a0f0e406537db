find_package(FlatBuffers REQUIRED)

# The fuzzers and the ordinary tests share the targets and the mutators.
file(GLOB sources CONFIGURE_DEPENDS targets/*.cpp mutators/*.cpp)
add_library(weir_fuzzing STATIC EXCLUDE_FROM_ALL ${sources})
target_link_libraries(weir_fuzzing PUBLIC weir_report weir_test_models weir_test_programs PRIVATE flatbuffers::flatbuffers)
target_include_directories(weir_fuzzing PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(weir_fuzzing SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/core/formats/schema)

weir_test_suite(fuzz LINKS weir_fuzzing weir_test_support)
target_sources(test_fuzz PRIVATE ../weirc/workbench.cpp)
add_dependencies(test_fuzz weirc)
# The compiler has its own use for `slots`.
target_compile_definitions(test_fuzz PRIVATE QT_NO_KEYWORDS)
string(REGEX MATCH "-fsanitize=" sanitiser "${CMAKE_CXX_FLAGS}")
target_compile_definitions(test_fuzz PRIVATE WEIRC_PATH="$<TARGET_FILE:weirc>" WEIR_IS_SANITISED=$<BOOL:${sanitiser}>)

add_executable(fuzzer EXCLUDE_FROM_ALL engine/main.cpp engine/seeds.cpp)
target_link_libraries(fuzzer PRIVATE weir_fuzzing)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
target_compile_definitions(fuzzer PRIVATE WEIR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

option(WEIR_FUZZERS "Instrument the compiler for libFuzzer, which needs Clang" OFF)
if(WEIR_FUZZERS)
    # Only the compiler is optimised: the rest would take longer to build than it saves.
    foreach(folder base model formats settings program cpu graph lower emit analyse compiler board report)
        target_compile_options(weir_${folder} PRIVATE -O1 -fsanitize=fuzzer-no-link)
    endforeach()
    # Reporting every comparison in these libraries' inner loops would cost more than it finds.
    foreach(folder reference npu weights allocate schedule verify)
        target_compile_options(weir_${folder} PRIVATE -O1 -fsanitize-coverage=inline-8bit-counters,pc-table)
    endforeach()
endif()
