# weir_add_model(<name> MODEL <file> [FLAGS <flag>...])
#
# Compiles a .tflite model or a .weir project at build time, and makes the static library <name> of the result. Whatever
# links it can include "<name>_model.h". Relative paths start from the calling folder. See docs/library.md.
function(weir_add_model name)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "MODEL" "FLAGS")
    if(NOT ARG_MODEL OR ARG_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "usage: weir_add_model(<name> MODEL <file> [FLAGS <flag>...])")
    endif()
    if(NOT name MATCHES "^[a-z][a-z0-9]*(_[a-z0-9]+)*$")
        message(FATAL_ERROR "weir_add_model: '${name}' becomes a C name, so write it like 'keyword_spotter2'")
    endif()

    cmake_path(ABSOLUTE_PATH ARG_MODEL NORMALIZE)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/weir/${name})
    set(compiled ${folder}/${name}_vela.tflite)
    set(source ${folder}/${name}_model.c)
    add_custom_command(OUTPUT ${compiled} ${source} ${folder}/${name}_model.h
        COMMAND Weir::weirc ${ARG_MODEL} ${ARG_FLAGS} --quiet --output-file ${compiled} --export c --c-name ${name}
            --depfile ${folder}/${name}.d
        DEPENDS Weir::weirc ${ARG_MODEL}
        DEPFILE ${folder}/${name}.d
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMENT "Compiling ${ARG_MODEL} for the Ethos-U"
        VERBATIM)

    if(NOT CMAKE_C_COMPILER_LOADED)
        set_source_files_properties(${source} PROPERTIES LANGUAGE CXX)
    endif()
    add_library(${name} STATIC ${source})
    target_include_directories(${name} PUBLIC ${folder})
endfunction()
