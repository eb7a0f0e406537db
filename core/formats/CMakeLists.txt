weir_layer(formats HEADERS USES model)
weir_layer(formats/npz USES model program formats)
weir_layer(formats/tflite USES model reference formats)
weir_layer(formats/tosa USES model reference/tosa formats)
weir_layer(formats/pte USES model formats)
weir_layer(formats USES model formats/tflite formats/tosa formats/pte)
weir_core_library(LINKS ZLIB::ZLIB flatbuffers::flatbuffers)

# Generates accessors from each schema, and a binary copy of it by which tables are read, written and copied.
set(schema_directory ${CMAKE_CURRENT_BINARY_DIR}/schema)
foreach(schema tflite/schema.fbs tosa/tosa.fbs pte/pte.fbs)
    cmake_path(GET schema STEM stem)
    set(headers ${schema_directory}/${stem}_generated.h ${schema_directory}/${stem}_bfbs_generated.h)
    add_custom_command(OUTPUT ${headers}
        COMMAND flatbuffers::flatc --cpp --scoped-enums --schema --bfbs-gen-embed --no-warnings -o ${schema_directory}
            ${CMAKE_CURRENT_SOURCE_DIR}/${schema}
        DEPENDS ${schema}
        COMMENT "Generating the accessors of ${schema}"
        VERBATIM)
    target_sources(weir_formats PRIVATE ${headers})
endforeach()
target_include_directories(weir_formats SYSTEM PRIVATE ${schema_directory})
