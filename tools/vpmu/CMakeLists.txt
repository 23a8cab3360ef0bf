# The simulated PMU. It links Valgrind's core, so this folder alone is GPL-2.0-or-later.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND NOT CMAKE_CROSSCOMPILING)
    pkg_check_modules(VALGRIND QUIET valgrind)
endif()
if(VALGRIND_FOUND)
    pkg_get_variable(platform valgrind platform)
    pkg_get_variable(load_address valgrind valt_load_address)
    # Debian's `valgrind` is a script that changes the program's environment.
    find_program(PMC_VALGRIND NAMES valgrind.bin valgrind PATHS ${VALGRIND_PREFIX}/bin NO_DEFAULT_PATH)
    find_file(PMC_VALGRIND_PRELOAD vgpreload_core-amd64-linux.so NO_DEFAULT_PATH
        PATHS ${VALGRIND_PREFIX}/libexec/valgrind ${VALGRIND_LIBDIR}/valgrind)
    find_library(PMC_VALGRIND_CORE coregrind-amd64-linux PATHS ${VALGRIND_LIBRARY_DIRS})
endif()
if(NOT (platform STREQUAL amd64-linux AND PMC_VALGRIND AND PMC_VALGRIND_PRELOAD AND PMC_VALGRIND_CORE))
    message(STATUS "Not building the simulator: it needs x86-64, pkg-config and Valgrind's development files "
        "(valgrind on Debian, valgrind-tools-devel on Fedora)")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c timing/*.c)
add_executable(vpmu ${sources})
target_include_directories(vpmu PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(vpmu SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIRS})
target_compile_definitions(vpmu PRIVATE
    VGA_amd64=1 VGO_linux=1 VGP_amd64_linux=1 VGPV_amd64_linux_vanilla=1)
target_compile_options(vpmu PRIVATE
    -O2 -fno-stack-protector -fno-builtin -fno-strict-aliasing -fno-pie -U_FORTIFY_SOURCE)
target_link_directories(vpmu PRIVATE ${VALGRIND_LIBRARY_DIRS})
target_link_libraries(vpmu PRIVATE ${VALGRIND_LIBRARIES} gcc-sup-amd64-linux)
target_link_options(vpmu PRIVATE -static -no-pie -nodefaultlibs -nostartfiles "SHELL:-u _start"
    LINKER:-Ttext-segment=${load_address})
foreach(name vgPlain_di_notify_mmap vgPlain_client_syscall vgModuleLocal_get_linux_syscall_entry
        vgModuleLocal_am_barf_toolow vgModuleLocal_acquire_sched_lock sanityCheckIRSB)
    target_link_options(vpmu PRIVATE LINKER:--wrap=${name})
endforeach()

# Valgrind looks for a tool and for its own preload in one folder.
set(folder ${PROJECT_BINARY_DIR}/libexec/pmc)
set_target_properties(vpmu PROPERTIES OUTPUT_NAME vpmu-amd64-linux RUNTIME_OUTPUT_DIRECTORY ${folder})
file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK ${PMC_VALGRIND} ${folder}/valgrind SYMBOLIC)
file(CREATE_LINK ${PMC_VALGRIND_PRELOAD} ${folder}/vgpreload_core-amd64-linux.so SYMBOLIC)
add_dependencies(pmc-command vpmu)
