weir_layer(board USES model settings program npu analyse verify verify/common verify/probes verify/runtime compiler)
weir_core_library(LINKS nlohmann_json::nlohmann_json ZLIB::ZLIB)
