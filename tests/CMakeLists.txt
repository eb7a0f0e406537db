find_package(Qt6 REQUIRED COMPONENTS Test)

# Tests are not part of `all`, so that a user who only wants the programs does not wait for them.
add_custom_target(tests)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_library(weir_test_main STATIC EXCLUDE_FROM_ALL support/runner.cpp)
target_include_directories(weir_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weir_test_main PUBLIC Qt6::Test weir_base)

# Makes the *.cpp files of the calling folder one program, test_<name>, with a CTest test for each test_*.cpp.
# Each of those holds one test class and ends in WEIR_TEST.
function(weir_test_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "LINKS")
    file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
    add_executable(test_${name} EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(test_${name} PRIVATE weir_test_main ${ARG_LINKS})
    set_target_properties(test_${name} PROPERTIES AUTOMOC ON)
    # CMake 3.25 does not run moc again for a new file.
    file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/test_${name}_autogen/timestamp)
    # The time goes into the libraries under test, so optimising the tests would only slow the build.
    target_compile_options(test_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
    add_dependencies(tests test_${name})

    file(GLOB classes RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.cpp)
    foreach(file IN LISTS classes)
        string(REGEX REPLACE "^test_(.*)\\.cpp$" "\\1" subject ${file})
        add_test(NAME ${name}/${subject} COMMAND test_${name} ${subject})
        set_tests_properties(${name}/${subject} PROPERTIES
            SKIP_RETURN_CODE 77
            ENVIRONMENT "QT_QPA_PLATFORM=offscreen;WEIR_SOURCE_DIR=${PROJECT_SOURCE_DIR}")
    endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
