set(PMC_LIBPERF_DIR "" CACHE PATH "A kernel's tools/lib/perf, with libperf.a built in it")

add_executable(overhead overhead/main.c overhead/meter.c overhead/pmc.c overhead/syscall.c
    overhead/implementation.c)
target_link_libraries(overhead PRIVATE pmc::pmc)

pmc_find(papi papi.h)
if(TARGET pmc_with_papi)
    target_sources(overhead PRIVATE overhead/papi.c)
    target_link_libraries(overhead PRIVATE pmc_with_papi)
    target_compile_definitions(overhead PRIVATE WITH_PAPI)
endif()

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

pmc_require(z zlib.h zlib1g-dev)
add_executable(workload simulator/workload.c)
target_link_libraries(workload PRIVATE pmc_with_z)
