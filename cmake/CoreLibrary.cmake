# Makes core/<folder> the library weir_<folder>. Its files may include only the folders named after USES.
function(weir_core_library folder)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "USES;LINKS")
    set(directory ${PROJECT_SOURCE_DIR}/core/${folder})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp ${directory}/*.h)

    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${folder}.layering)
    string(JOIN "," allowed ${folder} ${ARG_USES})
    add_custom_command(OUTPUT ${stamp}
        COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${directory} -DALLOWED=${allowed} -DSTAMP=${stamp}
            -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayering.cmake
        DEPENDS ${sources}
        COMMENT "Checking what core/${folder} includes"
        VERBATIM)

    add_library(weir_${folder} STATIC ${sources} ${stamp})
    # With CMAKE_UNITY_BUILD, the files of each folder are one unit, as they are for lint.
    set_target_properties(weir_${folder} PROPERTIES UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH parent)
        cmake_path(GET parent FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
    target_include_directories(weir_${folder} PUBLIC ${PROJECT_SOURCE_DIR}/core)
    list(TRANSFORM ARG_USES PREPEND weir_)
    target_link_libraries(weir_${folder} PUBLIC ${ARG_USES} PRIVATE ${ARG_LINKS})
    set_property(GLOBAL APPEND PROPERTY WEIR_CORE_OBJECTS $<TARGET_OBJECTS:weir_${folder}>)
endfunction()
