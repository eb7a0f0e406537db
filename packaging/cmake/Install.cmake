# Three components, each a package: cli, gui and dev.
include(CMakePackageConfigHelpers)

set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(data ${CMAKE_INSTALL_DATADIR})

# Each program prints its own page. Further arguments are the command within it.
function(weir_install_manual component program)
    if(CMAKE_CROSSCOMPILING)
        return()
    endif()
    string(JOIN "-" title ${program} ${ARGN})
    set(page ${PROJECT_BINARY_DIR}/man/${title}.1)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/man)
    add_custom_command(OUTPUT ${page} COMMAND ${program} ${ARGN} __manual > ${page} DEPENDS ${program} VERBATIM)
    add_custom_target(manual_${title} ALL DEPENDS ${page})
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${component})
endfunction()

function(weir_install_program component program)
    install(TARGETS ${program} COMPONENT ${component})
    weir_install_manual(${component} ${program})
    install(FILES ${packaging}/completion/weir.bash DESTINATION ${data}/bash-completion/completions RENAME ${program}
        COMPONENT ${component})
endfunction()

function(weir_install_notice component package)
    install(FILES NOTICE DESTINATION ${data}/doc/${package} RENAME copyright COMPONENT ${component})
endfunction()

weir_install_program(cli weirc)
foreach(command IN ITEMS inspect advise sweep compare verify run board-test)
    weir_install_manual(cli weirc ${command})
endforeach()
# Debian's zsh looks in one folder for what packages install, and every zsh in another for the rest.
install(CODE "
    set(zsh_folder site-functions)
    if(CMAKE_INSTALL_PREFIX MATCHES \"/usr/?$\" AND EXISTS /etc/debian_version)
        set(zsh_folder vendor-completions)
    endif()" COMPONENT cli)
install(FILES ${packaging}/completion/_weir DESTINATION ${data}/zsh/\${zsh_folder} COMPONENT cli)
install(FILES README.md LICENSE NOTICE DESTINATION ${data}/doc/weir COMPONENT cli)
install(DIRECTORY docs LICENSES DESTINATION ${data}/doc/weir COMPONENT cli PATTERN build EXCLUDE)
install(DIRECTORY resources/examples DESTINATION ${data}/weir COMPONENT cli)
weir_install_notice(cli weir-cli)

# This part goes where a cross-compiled project finds it too, whatever its architecture.
set(cmake_folder ${data}/cmake/Weir)
set(library_cmake_folder ${CMAKE_INSTALL_LIBDIR}/weir)
configure_package_config_file(${packaging}/cmake/WeirConfig.cmake.in ${PROJECT_BINARY_DIR}/packaging/WeirConfig.cmake
    INSTALL_DESTINATION ${cmake_folder} PATH_VARS CMAKE_INSTALL_BINDIR library_cmake_folder)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/packaging/WeirConfigVersion.cmake
    COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES packaging/cmake/WeirAddModel.cmake ${PROJECT_BINARY_DIR}/packaging/WeirConfig.cmake
    ${PROJECT_BINARY_DIR}/packaging/WeirConfigVersion.cmake DESTINATION ${cmake_folder} COMPONENT cli)

install(TARGETS weir_library EXPORT WeirLibrary COMPONENT dev)
install(DIRECTORY core/api/include/ TYPE INCLUDE COMPONENT dev)
install(EXPORT WeirLibrary NAMESPACE Weir:: DESTINATION ${library_cmake_folder} COMPONENT dev)
weir_install_notice(dev libweir-dev)

if(WEIR_GUI)
    weir_install_program(gui weir)
    weir_install_notice(gui weir)
    install(FILES ${packaging}/desktop/weir.desktop DESTINATION ${data}/applications COMPONENT gui)
    install(FILES ${packaging}/desktop/weir.xml DESTINATION ${data}/mime/packages COMPONENT gui)
    install(FILES ${packaging}/desktop/org.weir.Weir.metainfo.xml DESTINATION ${data}/metainfo COMPONENT gui)
    install(FILES resources/icons/weir.svg DESTINATION ${data}/icons/hicolor/scalable/apps COMPONENT gui)
endif()
