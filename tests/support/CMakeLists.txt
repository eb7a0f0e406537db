find_package(FlatBuffers REQUIRED)

add_library(weir_test_models STATIC EXCLUDE_FROM_ALL
    families.cpp model_builder.cpp model_builder_layers.cpp pte_writer.cpp tflite_writer.cpp
    tosa_builder.cpp tosa_writer.cpp)
target_include_directories(weir_test_models PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(weir_test_models SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/core/formats/schema)
target_link_libraries(weir_test_models PUBLIC weir_formats PRIVATE flatbuffers::flatbuffers)

add_library(weir_test_support STATIC EXCLUDE_FROM_ALL cases.cpp npz.cpp profiles.cpp)
target_link_libraries(weir_test_support PUBLIC weir_test_main weir_test_models weir_settings)

add_library(weir_test_judge STATIC EXCLUDE_FROM_ALL judge.cpp)
target_link_libraries(weir_test_judge PUBLIC weir_test_support weir_compiler)

add_library(weir_test_programs STATIC EXCLUDE_FROM_ALL pte_samples.cpp)
target_link_libraries(weir_test_programs PUBLIC weir_test_models weir_compiler)
