cmake_minimum_required(VERSION 3.25)
project(Firmware LANGUAGES C)

# With -DWEIR_GIT_URL=<a clone or a URL>, Weir is fetched and built here. Otherwise the installed one is used.
if(WEIR_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(Weir GIT_REPOSITORY ${WEIR_GIT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(Weir)
else()
    # weirc runs on the build machine, so it is not to be looked for in a cross compiler's root.
    find_package(Weir 0.1 REQUIRED NO_CMAKE_FIND_ROOT_PATH)
endif()

set(MODEL "" CACHE FILEPATH "A .tflite model or a .weir project")
if(NOT MODEL)
    message(FATAL_ERROR "Name a model, with -DMODEL=<file>")
endif()
weir_add_model(network MODEL ${MODEL} FLAGS --accelerator-config ethos-u55-128 --arena-cache-size 400K)

# A board's project would add its start-up code and TFLite Micro, and make a program of this.
add_library(inference STATIC inference.c)
target_link_libraries(inference PRIVATE network)
