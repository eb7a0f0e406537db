find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(tl-expected REQUIRED)

weir_core_library(base LINKS TBB::tbb)
target_link_libraries(weir_base PUBLIC fmt::fmt tl::expected)
target_compile_definitions(weir_base PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
    # oneTBB's templates synchronise inside its library, unseen, so this file states their order in place of being watched.
    set_source_files_properties(base/parallel.cpp PROPERTIES
        COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS WEIR_THREAD_SANITIZER)
endif()

weir_core_library(model USES base)

weir_core_library(reference USES base model)

weir_core_library(tflite USES base model reference)
include(tflite/Schema.cmake)

weir_core_library(cpu USES base model tflite)

find_library(WEIR_LIBMD md REQUIRED DOC "libmd, for SHA-256")
weir_core_library(settings USES base model LINKS Iconv::Iconv nlohmann_json::nlohmann_json ${WEIR_LIBMD})
weir_embed(weir_settings FILE ${PROJECT_SOURCE_DIR}/resources/systems/built-in.ini FUNCTION weir::builtInSystemsText)

weir_core_library(isa USES base model tflite settings)

weir_core_library(npu USES base settings isa)

weir_core_library(weights USES base settings isa)
# At -O2, GCC vectorises only loops whose length it knows.
target_compile_options(weir_weights PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)

weir_core_library(allocate USES base)

weir_core_library(lower USES base model reference settings isa weights)

weir_core_library(schedule USES base model settings isa npu weights allocate lower)

# The search spends its time in small functions of neighbouring files, which are inlined only in a joint build.
set_target_properties(weir_npu weir_schedule PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

weir_core_library(emit USES base model tflite settings isa npu weights lower schedule)
# A test has the linker take another file for this one.
set_source_files_properties(emit/block_dependency.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

weir_core_library(analyse USES base model settings isa npu)

# The judges share nothing with the stages that they judge.
weir_core_library(verify USES base model tflite reference settings isa)
option(WEIR_TARGET_CLONES "Build the judges' inner loops for AVX2 as well; ThreadSanitizer needs this off" ON)
set(vectorised reference/byte_layers.cpp reference/products.cpp verify/simulator/convolution.cpp
    verify/simulator/memory.cpp verify/simulator/npu.cpp verify/simulator/output_stage.cpp)
# At -O2, GCC vectorises only loops whose length it knows.
set_source_files_properties(${vectorised} reference/convolution.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
if(WEIR_TARGET_CLONES)
    set_source_files_properties(${vectorised} PROPERTIES COMPILE_DEFINITIONS WEIR_TARGET_CLONES)
endif()

weir_core_library(compiler USES base model tflite cpu settings isa npu weights lower schedule emit analyse verify)

weir_core_library(report USES base model tflite cpu settings isa npu lower analyse verify compiler
    LINKS nlohmann_json::nlohmann_json)
