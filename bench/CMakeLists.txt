set(PMC_LIBPERF_DIR "" CACHE PATH "A kernel's tools/lib/perf, with libperf.a built in it")

pmc_require(hwloc hwloc.h libhwloc-dev)
pmc_require(z zlib.h zlib1g-dev)
pmc_find(papi papi.h)

# The ways of reading counters, which two benchmarks compare.
add_library(contenders OBJECT overhead/meter.c overhead/pmc.c overhead/syscall.c overhead/ticks.c)
target_link_libraries(contenders PUBLIC pmc::pmc)
if(TARGET pmc_with_papi)
    target_sources(contenders PRIVATE overhead/papi.c)
    target_link_libraries(contenders PUBLIC pmc_with_papi)
    target_compile_definitions(contenders PUBLIC WITH_PAPI)
endif()

add_executable(overhead overhead/main.c)
target_link_libraries(overhead PRIVATE contenders pmc::static)
if(PMC_LIBPERF_DIR)
    if(NOT EXISTS ${PMC_LIBPERF_DIR}/libperf.a)
        message(FATAL_ERROR "There is no libperf.a in ${PMC_LIBPERF_DIR}; run make there")
    endif()
    target_sources(overhead PRIVATE overhead/libperf.c)
    target_include_directories(overhead SYSTEM PRIVATE ${PMC_LIBPERF_DIR}/include)
    target_link_libraries(overhead PRIVATE ${PMC_LIBPERF_DIR}/libperf.a
        ${PMC_LIBPERF_DIR}/../api/libapi.a)
    target_compile_definitions(overhead PRIVATE WITH_LIBPERF)
endif()

# The same, with pmc and the loops that use it in a shared library.
add_library(contenders-shared SHARED overhead/meter.c overhead/pmc.c overhead/syscall.c overhead/ticks.c
    $<TARGET_OBJECTS:pmc-shared>)
target_link_libraries(contenders-shared PUBLIC pmc::pmc)
add_executable(overhead-shared overhead/main.c)
target_link_libraries(overhead-shared PRIVATE contenders-shared)

# It has an implementation of its own, which counts its fences and reads.
add_executable(overhead-ordering overhead/ordering.c)
target_link_libraries(overhead-ordering PRIVATE pmc::pmc)
target_link_options(overhead-ordering PRIVATE LINKER:--wrap=syscall)

add_executable(first-region startup/first_region.c)
target_link_libraries(first-region PRIVATE pmc::pmc)

add_executable(pollution pollution/main.c)
target_link_libraries(pollution PRIVATE contenders pmc_with_hwloc)
target_compile_definitions(pollution PRIVATE PMC_HWLOC)

add_executable(sweep sweep/main.c sweep/measure.c sweep/knees.c sweep/plot.c)
target_link_libraries(sweep PRIVATE pmc::pmc pmc_with_hwloc m)
target_compile_definitions(sweep PRIVATE PMC_HWLOC)

add_executable(string-calls gate/strings.c)
target_link_libraries(string-calls PRIVATE pmc::static ${CMAKE_DL_LIBS})

add_executable(task-queue gate/pool.c)
target_link_libraries(task-queue PRIVATE pmc::static)

# It takes a few functions of the command, and the linker drops what else those files need.
set(command ${PROJECT_SOURCE_DIR}/tools/pmc)
add_executable(noise gate/noise.c ${command}/cli.c ${command}/results/spread.c ${command}/judging/figures.c)
target_link_libraries(noise PRIVATE pmc::pmc m)
target_compile_definitions(noise PRIVATE _GNU_SOURCE)
target_compile_options(noise PRIVATE -Wno-unused-function -ffunction-sections)
target_link_options(noise PRIVATE LINKER:--gc-sections)

if(TARGET vpmu)
    foreach(name tuning checking)
        add_executable(${name}-pairs timing/${name}.c)
        target_link_libraries(${name}-pairs PRIVATE pmc::static pmc_with_z m)
        target_compile_options(${name}-pairs PRIVATE -O2 -falign-functions=64)
    endforeach()
endif()

add_executable(workload simulator/workload.c)
target_link_libraries(workload PRIVATE pmc_with_z)
