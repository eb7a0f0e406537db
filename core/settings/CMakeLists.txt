weir_layer(settings USES model)
weir_core_library(LINKS Iconv::Iconv nlohmann_json::nlohmann_json ${WEIR_LIBMD})
weir_embed(weir_settings FILE ${PROJECT_SOURCE_DIR}/resources/systems/built-in.ini FUNCTION weir::builtInSystemsText)
weir_embed(weir_settings FILE ${PROJECT_SOURCE_DIR}/resources/boards/built-in.ini FUNCTION weir::builtInBoardsText)
