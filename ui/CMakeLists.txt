find_package(Qt6 REQUIRED COMPONENTS Widgets DBus PrintSupport Svg)
find_package(QCustomPlotQt6 REQUIRED)
find_path(WEIR_BOOTSTRAP_ICONS play-fill.svg PATHS /usr/share/bootstrap-icons/svg REQUIRED
    DOC "The folder of SVG files from Bootstrap Icons")

# theme < state < widgets < views/* < window. A view includes no other view, and never the window.
set(results model settings program formats analyse compiler advise board report)
weir_layer(ui)
weir_layer(ui/theme)
weir_layer(ui/state USES ${results} ui/theme)
weir_layer(ui/widgets USES ${results} ui/theme ui/state)
file(GLOB views RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS views/*)
foreach(view IN LISTS views)
    weir_layer(${view} USES ${results} edit npu verify ui/theme ui/state ui/widgets)
endforeach()
weir_layer(ui/window USES ${results} ui/theme ui/state ui/widgets ${views})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(weir_ui STATIC ${sources})
weir_check_layers(weir_ui ${PROJECT_SOURCE_DIR})
target_include_directories(weir_ui PUBLIC ${PROJECT_SOURCE_DIR})
# The compiler uses `slots` and `emit` as names of its own.
target_compile_definitions(weir_ui PUBLIC QT_NO_KEYWORDS)
target_link_libraries(weir_ui
    PUBLIC Qt6::Widgets weir_compiler weir_report
    PRIVATE Qt6::DBus Qt6::PrintSupport Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)

# Parsing Qt's headers is most of the build, so they are precompiled and each folder is one translation unit.
# The window's time goes into Qt and the compiler, so -O2 here would only slow the build.
target_precompile_headers(weir_ui PRIVATE precompiled.h)
target_compile_options(weir_ui PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O1>)
set_target_properties(weir_ui PROPERTIES AUTOMOC ON UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

set(icon_list ${PROJECT_SOURCE_DIR}/resources/icons/bootstrap.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${icon_list})
file(STRINGS ${icon_list} icons)
list(TRANSFORM icons REPLACE "(.+)" "${WEIR_BOOTSTRAP_ICONS}/\\1.svg")
qt_add_resources(weir_ui bootstrap PREFIX /icons BASE ${WEIR_BOOTSTRAP_ICONS} FILES ${icons})
qt_add_resources(weir_ui logo PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${PROJECT_SOURCE_DIR}/resources/icons/weir.svg)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/examples/*.tflite)
if(examples)
    qt_add_resources(weir_ui examples PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${examples})
endif()
