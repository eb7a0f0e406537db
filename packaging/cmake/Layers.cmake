# Declares what the files directly in a folder may include, besides each other and base/. Folders are named as they are in
# an #include. A layer can use only those that were declared before it, so there is no cycle.
#
#     weir_layer(lower/arrays USES graph program)
#
# A folder whose headers are used by its subfolders, and whose sources use those, is declared twice: first with HEADERS.
# WITHOUT lists names that its code may not use, though they reach it through the headers of others.
#
# The folder of an NPU family, such as npu/u55, may be used only by that family's other folders, and by the sources at the
# top of npu/ and verify/, which choose the family.
function(weir_layer folder)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "HEADERS" "" "USES;WITHOUT")
    get_property(declared GLOBAL PROPERTY WEIR_LAYERS)
    foreach(used IN LISTS ARG_USES)
        if(NOT used IN_LIST declared)
            message(FATAL_ERROR "${folder} may not use ${used}, which is not declared before it")
        endif()
        if(used MATCHES "^(npu|verify)/(u[0-9]+)(/|$)")
            set(family ${CMAKE_MATCH_2})
            if(NOT folder MATCHES "^(npu|verify)/${family}(/|$)" AND (ARG_HEADERS OR NOT folder MATCHES "^(npu|verify)$"))
                message(FATAL_ERROR "${folder} may not use ${used}, which belongs to one family of NPU")
            endif()
        endif()
    endforeach()
    if(ARG_HEADERS)
        set(endings h)
    elseif(folder IN_LIST declared)
        set(endings cpp)
    else()
        set(endings h cpp)
    endif()
    list(TRANSFORM ARG_WITHOUT PREPEND "!")
    string(JOIN "," allowed base ${folder} ${ARG_USES} ${ARG_WITHOUT})
    list(TRANSFORM endings REPLACE "(.+)" "${folder}/*.\\1=${allowed}")
    set_property(GLOBAL APPEND PROPERTY WEIR_LAYERS ${folder})
    set_property(DIRECTORY APPEND PROPERTY WEIR_LAYER_RULES ${endings})
    set_property(DIRECTORY APPEND PROPERTY WEIR_LAYER_USES ${ARG_USES})
endfunction()

# Makes the build of `target` fail if a file under the calling folder is in no layer, or includes what its layer does not
# use. The layers' names start from `root`.
function(weir_check_layers target root)
    get_property(rules DIRECTORY PROPERTY WEIR_LAYER_RULES)
    string(JOIN " " rules ${rules})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckLayers.cmake)
    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/layers.checked)
    add_custom_command(OUTPUT ${stamp}
        COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DDIRECTORY=${CMAKE_CURRENT_SOURCE_DIR} -DRULES=${rules} -P ${script}
        COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
        DEPENDS ${sources} ${script}
        COMMENT "Checking what ${folder} includes"
        VERBATIM)
    target_sources(${target} PRIVATE ${stamp})
endfunction()
