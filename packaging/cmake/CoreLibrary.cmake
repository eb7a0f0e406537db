# Makes the calling folder of core/ the library weir_<folder>, which links those that its layers use.
function(weir_core_library)
    cmake_parse_arguments(PARSE_ARGV 0 ARG "" "" "LINKS")
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    add_library(weir_${folder} STATIC ${sources})
    weir_check_layers(weir_${folder} ${PROJECT_SOURCE_DIR}/core)

    # With CMAKE_UNITY_BUILD, the files of each folder are one unit, as they are for lint.
    set_target_properties(weir_${folder} PROPERTIES UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH parent)
        cmake_path(GET parent FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()

    get_property(used DIRECTORY PROPERTY WEIR_LAYER_USES)
    list(PREPEND used base)
    list(TRANSFORM used REPLACE "/.*" "")
    list(REMOVE_DUPLICATES used)
    list(REMOVE_ITEM used ${folder})
    list(TRANSFORM used PREPEND weir_)
    target_include_directories(weir_${folder} PUBLIC ${PROJECT_SOURCE_DIR}/core)
    target_link_libraries(weir_${folder} PUBLIC ${used} PRIVATE ${ARG_LINKS})
    set_property(GLOBAL APPEND PROPERTY WEIR_CORE_OBJECTS $<TARGET_OBJECTS:weir_${folder}>)
endfunction()

# For inner loops. At -O2, GCC vectorises only those whose length it knows. With AVX2, each is built for that as well.
function(weir_vectorise)
    cmake_parse_arguments(PARSE_ARGV 0 ARG "AVX2" "" "")
    set_source_files_properties(${ARG_UNPARSED_ARGUMENTS}
        PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
    if(ARG_AVX2 AND WEIR_TARGET_CLONES)
        set_source_files_properties(${ARG_UNPARSED_ARGUMENTS} PROPERTIES COMPILE_DEFINITIONS WEIR_TARGET_CLONES)
    endif()
endfunction()
