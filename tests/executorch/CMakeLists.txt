add_executable(run_delegate EXCLUDE_FROM_ALL run_delegate.cpp)
target_link_libraries(run_delegate PRIVATE weir_verify)
add_dependencies(run_delegate weirc)
add_dependencies(tests run_delegate)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(module IN LISTS modules)
    string(REGEX REPLACE "^test_(.*)\\.py$" "\\1" subject ${module})
    # Debian's own Python has the pip and NumPy that packaging/install-packages installs.
    add_test(NAME executorch/${subject} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${module})
    set_property(TEST executorch/${subject} PROPERTY ENVIRONMENT
        BUILT_WEIRC=$<TARGET_FILE:weirc> RUN_DELEGATE=$<TARGET_FILE:run_delegate>)
endforeach()
