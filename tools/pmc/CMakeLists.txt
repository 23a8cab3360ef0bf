pmc_require(jansson jansson.h libjansson-dev)
pmc_require(hwloc hwloc.h libhwloc-dev)
pmc_require(pfm perfmon/pfmlib.h libpfm4-dev)
pmc_require(dw elfutils/libdwfl.h libdw-dev)
pmc_require(elf gelf.h libdw-dev)
pmc_require(iberty libiberty/demangle.h libiberty-dev)

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
add_executable(pmc-command ${sources})
add_executable(pmc::command ALIAS pmc-command)
target_link_libraries(pmc-command PRIVATE pmc::pmc pmc_with_jansson pmc_with_hwloc pmc_with_pfm
    pmc_with_dw pmc_with_elf pmc_with_iberty m ${CMAKE_DL_LIBS})
target_compile_definitions(pmc-command PRIVATE _GNU_SOURCE PMC_HWLOC PMC_LIBPFM)
# Each file takes only some of the static functions in the header's floors.
target_compile_options(pmc-command PRIVATE -Wno-unused-function)
set_target_properties(pmc-command PROPERTIES
    OUTPUT_NAME pmc EXPORT_NAME command RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
