find_package(CLI11 REQUIRED)

file(GLOB option_sources CONFIGURE_DEPENDS options/*.cpp options/*.h)
add_library(weir_options STATIC ${option_sources})
target_include_directories(weir_options PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(weir_options PUBLIC weir_settings PRIVATE CLI11::CLI11)

if(WEIR_GUI AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/weir/CMakeLists.txt)
    add_subdirectory(weir)
endif()
