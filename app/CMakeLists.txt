find_package(CLI11 REQUIRED)

file(GLOB option_sources CONFIGURE_DEPENDS options/*.cpp options/*.h)
add_library(weir_options STATIC ${option_sources})
target_include_directories(weir_options PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(weir_options PUBLIC weir_settings PRIVATE CLI11::CLI11)

find_package(nlohmann_json REQUIRED)
file(GLOB weirc_sources CONFIGURE_DEPENDS weirc/*.cpp weirc/*.h)
add_executable(weirc ${weirc_sources})
target_link_libraries(weirc PRIVATE weir_options weir_compiler weir_report nlohmann_json::nlohmann_json)
add_executable(Weir::weirc ALIAS weirc)

if(WEIR_GUI)
    add_subdirectory(weir)
endif()
