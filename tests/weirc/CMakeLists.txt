weir_test_suite(weirc LINKS weir_test_support)
add_dependencies(test_weirc weirc)
target_compile_definitions(test_weirc PRIVATE WEIRC_PATH="$<TARGET_FILE:weirc>")

# weirc on a disk that fills up, or with a signal in the middle of a write.
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
add_executable(unlucky_weirc EXCLUDE_FROM_ALL faulty/failing_disk.cpp $<TARGET_OBJECTS:weirc>)
target_link_libraries(unlucky_weirc PRIVATE $<TARGET_PROPERTY:weirc,LINK_LIBRARIES>)
add_dependencies(test_weirc unlucky_weirc)
set_source_files_properties(test_surroundings.cpp
    PROPERTIES COMPILE_DEFINITIONS UNLUCKY_WEIRC_PATH="$<TARGET_FILE:unlucky_weirc>")
