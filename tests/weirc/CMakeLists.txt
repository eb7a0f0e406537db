weir_test_suite(weirc LINKS weir_test_support)
add_dependencies(test_weirc weirc)
target_compile_definitions(test_weirc PRIVATE WEIRC_PATH="$<TARGET_FILE:weirc>")

# weirc with one file of its libraries replaced. Tests find it at <NAME>_PATH.
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
function(weir_altered_weirc name replacement)
    add_executable(${name} EXCLUDE_FROM_ALL ${replacement} $<TARGET_OBJECTS:weirc>)
    target_link_libraries(${name} PRIVATE $<TARGET_PROPERTY:weirc,LINK_LIBRARIES>)
    add_dependencies(test_weirc ${name})
    string(TOUPPER ${name} macro)
    target_compile_definitions(test_weirc PRIVATE ${macro}_PATH="$<TARGET_FILE:${name}>")
endfunction()

# On a disk that fills up, or with a signal in the middle of a write.
weir_altered_weirc(unlucky_weirc faulty/failing_disk.cpp)
# With a bug that only the check of its export can notice.
weir_altered_weirc(faulty_weirc faulty/block_dependency.cpp)
