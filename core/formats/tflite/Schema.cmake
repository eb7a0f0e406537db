# Generates accessors from schema.fbs, and a binary copy of it by which options are read, written and copied.

set(schema_directory ${CMAKE_CURRENT_BINARY_DIR}/schema)
set(schema_headers ${schema_directory}/schema_generated.h ${schema_directory}/schema_bfbs_generated.h)
add_custom_command(OUTPUT ${schema_headers}
    COMMAND flatbuffers::flatc --cpp --scoped-enums --schema --bfbs-gen-embed --no-warnings -o ${schema_directory}
        ${CMAKE_CURRENT_LIST_DIR}/schema.fbs
    DEPENDS ${CMAKE_CURRENT_LIST_DIR}/schema.fbs
    COMMENT "Generating the .tflite accessors"
    VERBATIM)
target_sources(weir_formats PRIVATE ${schema_headers})
target_include_directories(weir_formats SYSTEM PRIVATE ${schema_directory})
target_link_libraries(weir_formats PRIVATE flatbuffers::flatbuffers)
