cmake_minimum_required(VERSION 3.16)
project(pmc VERSION 0.1.0 DESCRIPTION "Hardware counters, read from user space" LANGUAGES C)

include(GNUInstallDirs)

# The header needs nothing but libc. Before glibc 2.34 its threads were a library of their own.
add_library(pmc INTERFACE)
add_library(pmc::pmc ALIAS pmc)
target_include_directories(pmc INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(pmc INTERFACE $<$<PLATFORM_ID:Linux>:-pthread>)

include(cmake/pmcGate.cmake)

option(PMC_BUILD_TOOLS "Build the pmc command (needs Jansson, hwloc, libpfm4, libdw, libiberty and zlib) and its simulator (Valgrind)" OFF)
option(PMC_BUILD_LIBRARY "Build libpmc, static and shared" OFF)
option(PMC_BUILD_EXAMPLES "Build the examples (needs zlib)" OFF)
option(PMC_BUILD_BENCH "Build the benchmarks (compares with PAPI where it is found)" OFF)
option(PMC_BUILD_TESTS "Build the tests, and all the rest (needs Criterion)" OFF)

if(PMC_BUILD_TOOLS OR PMC_BUILD_LIBRARY OR PMC_BUILD_EXAMPLES OR PMC_BUILD_BENCH OR PMC_BUILD_TESTS)
    include(cmake/Development.cmake)
endif()
if(PMC_BUILD_LIBRARY OR PMC_BUILD_BENCH OR PMC_BUILD_TESTS)
    add_subdirectory(lib)
endif()
if(PMC_BUILD_TOOLS OR PMC_BUILD_TESTS)
    add_subdirectory(tools/pmc)
    add_subdirectory(tools/vpmu)
    add_subdirectory(tools/steady)
endif()
if(PMC_BUILD_EXAMPLES OR PMC_BUILD_TESTS)
    add_subdirectory(examples)
endif()
if(PMC_BUILD_BENCH OR PMC_BUILD_TESTS)
    add_subdirectory(bench)
endif()
if(PMC_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

# Inside another project, pmc adds nothing to what that installs.
if(PROJECT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
    include(cmake/Package.cmake)
endif()
