find_package(FlatBuffers REQUIRED)

weir_test_suite(formats LINKS weir_test_support weir_reference flatbuffers::flatbuffers)
# Some tests write what our own writer never would.
target_include_directories(test_formats SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/core/formats/schema)
