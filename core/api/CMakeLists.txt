add_library(weir_api OBJECT weir.cpp include/weir/weir.h)
target_include_directories(weir_api PRIVATE include)
target_link_libraries(weir_api PRIVATE weir_compiler weir_report)

# One archive, so that its users need nothing of core/ and none of its header-only libraries.
get_property(core_objects GLOBAL PROPERTY WEIR_CORE_OBJECTS)
add_library(weir_library STATIC $<TARGET_OBJECTS:weir_api> ${core_objects})
add_library(Weir::Weir ALIAS weir_library)
add_dependencies(weir_library weir_api)
set_target_properties(weir_library PROPERTIES OUTPUT_NAME weir EXPORT_NAME Weir LINKER_LANGUAGE CXX)
target_compile_features(weir_library INTERFACE cxx_std_17)
target_include_directories(weir_library INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(weir_library
    PRIVATE flatbuffers::flatbuffers fmt::fmt Iconv::Iconv TBB::tbb ZLIB::ZLIB $<BUILD_INTERFACE:${WEIR_LIBMD}>)
