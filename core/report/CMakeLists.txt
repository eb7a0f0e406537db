weir_layer(report USES model settings formats npu lower analyse compiler advise)
weir_layer(report/html USES settings analyse compiler report)
weir_core_library(LINKS nlohmann_json::nlohmann_json)
