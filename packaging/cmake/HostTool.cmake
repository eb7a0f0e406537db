# Inside a cross-compiled project, Weir is only the program Weir::weirc, which must run on the build machine.
set(WEIR_HOST_WEIRC "" CACHE FILEPATH "A weirc for the build machine; if this is empty, one is built")

add_executable(Weir::weirc IMPORTED GLOBAL)
if(WEIR_HOST_WEIRC)
    set_target_properties(Weir::weirc PROPERTIES IMPORTED_LOCATION ${WEIR_HOST_WEIRC})
    return()
endif()

set(host_build ${PROJECT_BINARY_DIR}/host)
set(host_weirc ${host_build}/bin/weirc)
if(CMAKE_HOST_WIN32)
    string(APPEND host_weirc .exe)
endif()

# These would hand the cross compiler on to the inner build.
set(host_cmake ${CMAKE_COMMAND} -E env --unset=CMAKE_TOOLCHAIN_FILE --unset=CC --unset=CXX --unset=CXXFLAGS
    --unset=LDFLAGS ${CMAKE_COMMAND})
include(ExternalProject)
ExternalProject_Add(weir_host
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    BINARY_DIR ${host_build}
    CONFIGURE_COMMAND ${host_cmake} -S <SOURCE_DIR> -B <BINARY_DIR> -G ${CMAKE_GENERATOR}
        -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_BUILD_TYPE=Release -DWEIR_GUI=OFF -DWEIR_INSTALL=OFF
        -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=${host_build}/bin
    BUILD_COMMAND ${CMAKE_COMMAND} --build <BINARY_DIR> --config Release --target weirc
    BUILD_ALWAYS ON # So that it follows a change of the fetched version.
    BUILD_BYPRODUCTS ${host_weirc}
    INSTALL_COMMAND "")
set_target_properties(Weir::weirc PROPERTIES IMPORTED_LOCATION ${host_weirc})
add_dependencies(Weir::weirc weir_host)
