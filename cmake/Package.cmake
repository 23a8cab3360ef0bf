# What is installed with the header, and the packages. No file names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_DATADIR}/cmake/pmc)
write_basic_package_version_file(pmcConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY include/ TYPE INCLUDE)
install(TARGETS pmc EXPORT pmc)
install(EXPORT pmc NAMESPACE pmc:: FILE pmcTargets.cmake DESTINATION ${config_folder})
install(FILES cmake/pmcConfig.cmake cmake/pmcGate.cmake ${PROJECT_BINARY_DIR}/pmcConfigVersion.cmake
    DESTINATION ${config_folder})

file(RELATIVE_PATH include_from_pkgconfig
    ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/pmc.pc.in pmc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pmc.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

if(TARGET pmc-static)
    install(TARGETS pmc-static pmc-shared EXPORT pmc)
    file(RELATIVE_PATH include_from_lib_pkgconfig
        ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(cmake/libpmc.pc.in libpmc.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/libpmc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

set(single_header ${PROJECT_BINARY_DIR}/single/pmc.h)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.h)
add_custom_command(OUTPUT ${single_header} DEPENDS ${headers} cmake/SingleHeader.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFROM=${PROJECT_SOURCE_DIR}/include/pmc.h -DTO=${single_header}
        -P ${PROJECT_SOURCE_DIR}/cmake/SingleHeader.cmake)
add_custom_target(pmc-single-header ALL DEPENDS ${single_header})
install(FILES ${single_header} DESTINATION ${CMAKE_INSTALL_DATADIR}/pmc OPTIONAL)
install(FILES LICENSE README.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

# The command finds its helpers in libexec/pmc, beside its own folder.
if(TARGET pmc-command)
    install(TARGETS pmc-command EXPORT pmc DESTINATION bin)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/pmc DESTINATION libexec USE_SOURCE_PERMISSIONS)
    install(FILES tools/pmc/pmc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES tools/pmc/pmc.bash RENAME pmc
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
if(TARGET vpmu)
    install(FILES tools/vpmu/COPYING DESTINATION ${CMAKE_INSTALL_DOCDIR}/tools/vpmu)
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The pmc developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS valgrind)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A C header with which a program reads its own hardware counters, and a
command that measures, profiles and gates programs, with or without a PMU.")
include(CPack)
