pmc_require(jansson jansson.h libjansson-dev)
pmc_require(hwloc hwloc.h libhwloc-dev)
pmc_require(pfm perfmon/pfmlib.h libpfm4-dev)
pmc_require(dw elfutils/libdwfl.h libdw-dev)
pmc_require(elf gelf.h libdw-dev)
pmc_require(iberty libiberty/demangle.h libiberty-dev)
pmc_require(z zlib.h zlib1g-dev)

file(GLOB page_parts CONFIGURE_DEPENDS page/*.js page/*.css)
add_custom_command(OUTPUT page_assets.c DEPENDS ${page_parts} page/Embed.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DTO=${CMAKE_CURRENT_BINARY_DIR}/page_assets.c
        -P ${CMAKE_CURRENT_SOURCE_DIR}/page/Embed.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
add_executable(pmc-command ${sources} page_assets.c)
add_executable(pmc::command ALIAS pmc-command)
target_link_libraries(pmc-command PRIVATE pmc::pmc pmc_with_jansson pmc_with_hwloc pmc_with_pfm
    pmc_with_dw pmc_with_elf pmc_with_iberty pmc_with_z m ${CMAKE_DL_LIBS})
target_compile_definitions(pmc-command PRIVATE _GNU_SOURCE PMC_HWLOC PMC_LIBPFM)
# Each file takes only some of the static functions in the header's floors.
target_compile_options(pmc-command PRIVATE -Wno-unused-function)
set_target_properties(pmc-command PROPERTIES
    OUTPUT_NAME pmc EXPORT_NAME command RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
