# The layer check passes a sound project, and refuses each kind of fault. The projects enable no language.
cmake_minimum_required(VERSION 3.25)

# Configures and builds a project with these LAYERS, in which each of FILES, as "path=included", has one #include.
# It must fail with the words in REFUSAL, or succeed if there are none.
function(try_project name)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "REFUSAL" "LAYERS;FILES")
    set(root ${SCRATCH}/${name})
    file(REMOVE_RECURSE ${root})
    list(TRANSFORM ARG_LAYERS REPLACE "(.+)" "weir_layer(\\1)\n")
    file(WRITE ${root}/source/CMakeLists.txt
        "cmake_minimum_required(VERSION 3.25)\n"
        "project(Layers NONE)\n"
        "include(\"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../packaging/cmake/Layers.cmake\")\n"
        ${ARG_LAYERS}
        "add_custom_target(checked ALL)\n"
        "weir_check_layers(checked \${PROJECT_SOURCE_DIR})\n")
    foreach(entry IN LISTS ARG_FILES)
        string(REGEX MATCH "(.+)=(.+)" ignored ${entry})
        file(WRITE ${root}/source/${CMAKE_MATCH_1} "#include \"${CMAKE_MATCH_2}\"\n")
    endforeach()

    execute_process(COMMAND ${CMAKE_COMMAND} -S ${root}/source -B ${root}/build -G ${GENERATOR}
        RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(status EQUAL 0)
        execute_process(COMMAND ${CMAKE_COMMAND} --build ${root}/build
            RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    endif()
    # CMake wraps its messages.
    string(REGEX REPLACE "[ \n]+" " " words "${output}")
    if(NOT ARG_REFUSAL AND NOT status EQUAL 0)
        message(SEND_ERROR "${name} was refused:\n${output}")
    elseif(ARG_REFUSAL AND (status EQUAL 0 OR NOT words MATCHES "${ARG_REFUSAL}"))
        message(SEND_ERROR "${name} was not refused with '${ARG_REFUSAL}':\n${output}")
    endif()
endfunction()

set(families "npu HEADERS" "npu/u55 USES npu" "npu USES npu/u55")

try_project(sound
    LAYERS ${families} "verify/u55 USES npu/u55" "verify USES npu verify/u55"
    FILES npu/npu.cpp=npu/u55/a.h npu/u55/a.h=npu/npu.h verify/u55/a.h=npu/u55/a.h verify/a.cpp=verify/u55/a.h)

try_project(forbidden_include
    LAYERS low "high USES low" FILES low/a.cpp=high/a.h REFUSAL "low/a.cpp may not include high/")
try_project(header_includes_subfolder
    LAYERS ${families} FILES npu/npu.h=npu/u55/a.h REFUSAL "npu/npu.h may not include npu/u55/")
try_project(undeclared_folder
    LAYERS low FILES low/inner/a.h=low/a.h REFUSAL "low/inner/a.h is in no layer")
try_project(banned_name
    LAYERS "low WITHOUT OpCode" FILES low/a.h=low/OpCode.h REFUSAL "low/a.h may not use OpCode")
try_project(cycle
    LAYERS "one USES other" "other USES one" REFUSAL "one may not use other, which is not declared before it")

set(refusal "may not use npu/u55, which belongs to one family")
try_project(family_outside LAYERS ${families} "schedule USES npu/u55" REFUSAL "schedule ${refusal}")
try_project(family_in_neutral_folder LAYERS ${families} "verify/compare USES npu/u55" REFUSAL "verify/compare ${refusal}")
try_project(family_in_other_family LAYERS ${families} "npu/u85 USES npu/u55" REFUSAL "npu/u85 ${refusal}")
