weir_layer(report USES model settings npu lower analyse compiler advise)
weir_core_library(LINKS nlohmann_json::nlohmann_json)
