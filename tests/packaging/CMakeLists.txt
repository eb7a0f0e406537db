add_test(NAME packaging/layers
    COMMAND ${CMAKE_COMMAND} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/layers -DGENERATOR=${CMAKE_GENERATOR}
        -P ${CMAKE_CURRENT_SOURCE_DIR}/test_layers.cmake)

# The rest use the programs as they are installed. Each script says what it checks, and
# exits with 77 if a tool is missing.
if(NOT WEIR_INSTALL OR NOT UNIX)
    return()
endif()

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME packaging/install
    COMMAND sh -c "rm -rf \"$1\" && \"$0\" --install \"$2\" --prefix \"$1\"" ${CMAKE_COMMAND} ${prefix} ${PROJECT_BINARY_DIR})
set_tests_properties(packaging/install PROPERTIES FIXTURES_SETUP installed)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.sh)
foreach(script IN LISTS scripts)
    string(REGEX REPLACE "^test_(.*)\\.sh$" "\\1" subject ${script})
    add_test(NAME packaging/${subject} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script})
    set_tests_properties(packaging/${subject} PROPERTIES SKIP_RETURN_CODE 77 FIXTURES_REQUIRED installed)
    set_property(TEST packaging/${subject} PROPERTY ENVIRONMENT WEIR_PREFIX=${prefix} WEIR_BUILD_DIR=${PROJECT_BINARY_DIR}
        CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()
