weir_layer(base)
weir_core_library(LINKS TBB::tbb)
target_link_libraries(weir_base PUBLIC fmt::fmt tl::expected)
target_compile_definitions(weir_base PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
    # oneTBB's templates synchronise inside its library, unseen, so this file states their order in place of being watched.
    set_source_files_properties(parallel.cpp PROPERTIES
        COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS WEIR_THREAD_SANITIZER)
endif()
