# weir_embed(<target> FILE <path> FUNCTION <namespace>::<name>)
# Adds to the target a definition of `std::string_view <name>()`, which returns the file's bytes. The caller declares it.
if(NOT CMAKE_SCRIPT_MODE_FILE)
    function(weir_embed target)
        cmake_parse_arguments(PARSE_ARGV 1 ARG "" "FILE;FUNCTION" "")
        string(MAKE_C_IDENTIFIER ${ARG_FUNCTION} stem)
        set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${stem}.cpp)
        add_custom_command(OUTPUT ${output}
            COMMAND ${CMAKE_COMMAND} -DINPUT=${ARG_FILE} -DOUTPUT=${output} -DFUNCTION=${ARG_FUNCTION}
                -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            DEPENDS ${ARG_FILE} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            COMMENT "Embedding ${ARG_FILE}"
            VERBATIM)
        target_sources(${target} PRIVATE ${output})
    endfunction()
    return()
endif()

file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
string(REGEX MATCH "^(.+)::([^:]+)$" ignored ${FUNCTION})
file(WRITE ${OUTPUT} "#include <string_view>
namespace ${CMAKE_MATCH_1} {
std::string_view ${CMAKE_MATCH_2}()
{
    alignas(16) static constexpr char bytes[] = \"${escaped}\";
    return {bytes, sizeof bytes - 1};
}
}
")
