# A board that is not there: the test's real C, over a stand-in for Arm's driver that runs the simulator.
add_library(weir_test_board STATIC EXCLUDE_FROM_ALL stand_in/board.cpp stand_in/device.cpp stand_in/other_readings.cpp)
target_link_libraries(weir_test_board PUBLIC weir_report Qt6::Core PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(weir_test_board PUBLIC ${PROJECT_SOURCE_DIR}/tests)
# The compiler has its own uses for `emit` and `slots`.
target_compile_definitions(weir_test_board PRIVATE QT_NO_KEYWORDS WEIR_COMPILER="${CMAKE_CXX_COMPILER}"
    WEIR_STAND_IN_DIR="${CMAKE_CURRENT_SOURCE_DIR}/stand_in/c")

add_executable(stand_in_board EXCLUDE_FROM_ALL stand_in/main.cpp)
target_link_libraries(stand_in_board PRIVATE weir_test_board weir_options)

find_package(ZLIB REQUIRED)
weir_test_suite(board LINKS weir_test_board weir_test_judge weir_fuzzing ZLIB::ZLIB)
target_sources(test_board PRIVATE ../weirc/workbench.cpp)
add_dependencies(test_board weirc stand_in_board)
target_compile_definitions(test_board PRIVATE QT_NO_KEYWORDS WEIRC_PATH="$<TARGET_FILE:weirc>"
    STAND_IN_BOARD_PATH="$<TARGET_FILE:stand_in_board>")
