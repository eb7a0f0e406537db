cmake_minimum_required(VERSION 3.25)
project(Smallest LANGUAGES CXX)

# With -DWEIR_GIT_URL=<a clone or a URL>, Weir is fetched and built here. Otherwise the installed one is used.
if(WEIR_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(Weir GIT_REPOSITORY ${WEIR_GIT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(Weir)
else()
    find_package(Weir 0.1 REQUIRED COMPONENTS Library)
endif()

add_executable(smallest main.cpp)
target_link_libraries(smallest PRIVATE Weir::Weir)
