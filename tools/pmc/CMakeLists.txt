pmc_require(jansson jansson.h libjansson-dev)
pmc_require(hwloc hwloc.h libhwloc-dev)
pmc_require(pfm perfmon/pfmlib.h libpfm4-dev)

add_executable(pmc-command main.c run.c report.c list.c doctor.c
    cli.c combine.c launch.c layout.c load.c machine.c measure.c meters.c model.c plan.c probe.c
    series.c simulator.c)
target_link_libraries(pmc-command PRIVATE pmc::pmc pmc_with_jansson pmc_with_hwloc pmc_with_pfm)
target_compile_definitions(pmc-command PRIVATE _GNU_SOURCE PMC_LIBPFM)
# Each file takes only some of the static functions in the header's floors.
target_compile_options(pmc-command PRIVATE -Wno-unused-function)
set_target_properties(pmc-command PROPERTIES
    OUTPUT_NAME pmc RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS pmc-command DESTINATION bin)
