# A tarball of everything and, on Debian, a .deb of each component. `packaging/package` makes them.
set(CPACK_PACKAGE_NAME weir)
set(CPACK_PACKAGE_VENDOR "The Weir contributors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR} CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
string(TOLOWER "weir-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version)
    list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

set(CPACK_DEBIAN_CLI_PACKAGE_NAME weir-cli)
set(CPACK_DEBIAN_CLI_PACKAGE_SUGGESTS "weir, cmake")
set(CPACK_DEBIAN_CLI_DESCRIPTION "This package has weirc, the command line, which compiles TensorFlow Lite models
and takes the flags of Arm's Vela; a CMake function for firmware builds; and
the manual.")

set(CPACK_DEBIAN_GUI_PACKAGE_NAME weir)
# Qt loads its platforms and fonts as it starts, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_GUI_PACKAGE_DEPENDS "weir-cli (= ${PROJECT_VERSION}), qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_GUI_PACKAGE_RECOMMENDS "fonts-inter, fonts-jetbrains-mono, hicolor-icon-theme, shared-mime-info")
set(CPACK_DEBIAN_GUI_PACKAGE_SUGGESTS qt6-wayland)
set(CPACK_DEBIAN_GUI_DESCRIPTION "This package has the desktop program, which shows what runs where, what fills
the SRAM, and what each kilobyte buys in time.")

set(CPACK_DEBIAN_DEV_PACKAGE_NAME libweir-dev)
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS
    "weir-cli (= ${PROJECT_VERSION}), flatbuffers-compiler, libflatbuffers-dev, libfmt-dev, libmd-dev, libtbb-dev, zlib1g-dev")
set(CPACK_DEBIAN_DEV_DESCRIPTION "This package has the compiler as a static C++ library, and its header.")

include(CPack)
