pmc_require(criterion criterion/criterion.h libcriterion-dev)
pmc_require(jansson jansson.h libjansson-dev)
pmc_require(z zlib.h zlib1g-dev)

add_compile_definitions(BUILD_FOLDER="${PROJECT_BINARY_DIR}" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

# The implementation takes seconds to compile, so the tests share a few builds of it. pmc::static is
# the one that users get.
function(add_implementation name source)
    add_library(${name} OBJECT support/${source})
    target_link_libraries(${name} PUBLIC pmc::pmc)
    target_compile_options(${name} PRIVATE ${ARGN})
endfunction()

add_implementation(with-assertions implementation.c -DPMCI_DEBUG -DPMC_OVERFLOW)
add_implementation(bench-main bench_main.c)

function(add_program name implementation)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE ${implementation})
endfunction()

add_library(check STATIC support/check.c)
target_link_libraries(check PUBLIC pmc::pmc pmc_with_criterion pmc_with_jansson)

# For a suite that lists support/implementation.c, to compile it with flags of its own.
function(add_own_suite name)
    add_executable(${name} ${ARGN} support/check.c)
    target_link_libraries(${name} PRIVATE pmc::pmc pmc_with_criterion pmc_with_jansson)
endfunction()

function(add_suite name)
    add_program(${name} "check;pmc::static" ${ARGN})
endfunction()

# Makes NAME, and NAME-debug with the header's assertions, from the same objects.
function(add_suite_pair name)
    add_library(${name}-objects OBJECT ${ARGN})
    target_link_libraries(${name}-objects PUBLIC check)
    add_program(${name} "${name}-objects;pmc::static")
    add_program(${name}-debug "${name}-objects;with-assertions")
endfunction()

# The fake kernel stands behind the two libc calls that the header reaches the kernel through.
function(use_fake_kernel)
    foreach(name ${ARGN})
        target_sources(${name} PRIVATE support/fake_kernel.c)
        target_link_options(${name} PRIVATE LINKER:--wrap=syscall,--wrap=mmap)
    endforeach()
endfunction()

function(add_skipped_test name reason)
    add_test(NAME ${name} COMMAND sh -c "echo 'SKIPPED: ${reason}'; exit 77")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Criterion names the tests that skip only when it is verbose.
set(verbose --verbose --color=never --timeout 120)

# Real counters: this machine's, if it has any, or the guest's.
add_suite_pair(test-pmu pmu/counters.c pmu/regions.c pmu/routes.c pmu/overhead.c pmu/lifecycle.c pmu/known_work.c)

# The header with libpfm, which is also the outside reference for its table of CPUs.
add_own_suite(test-vendor events/vendor.c support/implementation.c)
use_fake_kernel(test-vendor)
target_link_libraries(test-vendor PRIVATE pmc_with_pfm)
target_compile_options(test-vendor PRIVATE -O0 -DPMC_LIBPFM -DPMCI_DEBUG)

add_program(subject pmc::static command/subject.c)
add_program(benchmarks bench-main bench/program.c)
add_program(features bench-main bench/features.c)
add_program(guilty "with-assertions;${CMAKE_DL_LIBS}" record/guilty.c)
add_suite(test-overflow record/overflow.c pmu/known_work.c)

add_program(stress pmc::static stress/stress.c)
target_link_options(stress PRIVATE LINKER:--wrap=mmap)

# The limits on a pair's instructions hold for gcc 12.2 at -O2. Other builds only get a rough check.
if("${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}${CMAKE_BUILD_TYPE}" STREQUAL "GNU 12.2.0")
    set(percent_of_limits 100)
else()
    set(percent_of_limits 2000)
endif()

if(CMAKE_CROSSCOMPILING)
    function(add_guest_test name environment)
        add_test(NAME guest-${name} COMMAND ${ARGN})
        set_tests_properties(guest-${name} PROPERTIES ENVIRONMENT "${environment}")
    endfunction()

    add_guest_test(user-reads "PMC_TEST_EXPECT=user" test-pmu ${verbose} --jobs 1)
    add_guest_test(user-access-off "PMC_TEST_EXPECT=syscall;GUEST_USER_ACCESS=0"
        test-pmu-debug ${verbose} --jobs 1)
    add_guest_test(paranoid "GUEST_PARANOID=3" counters)
    set_tests_properties(guest-paranoid PROPERTIES
        PASS_REGULAR_EXPRESSION "instructions +kernel.perf_event_paranoid is 3")
    add_test(NAME guest-compress
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pmu/compress.sh $<TARGET_FILE:compress>)
    add_test(NAME guest-overhead COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pmu/costs.sh ${percent_of_limits}
        $<TARGET_FILE:overhead> $<TARGET_FILE:overhead-shared>)
    add_guest_test(ordering "" overhead-ordering instructions,cycles)
    set_tests_properties(guest-ordering PROPERTIES PASS_REGULAR_EXPRESSION
        "END +4 +4 +0\n.*run time +4 +4 +0\n.*selected +0 +0 +0\n.*inside +[0-9]+ +6 +0\n.*use +[0-9]+ +8 +0\n")
    add_guest_test(doctor "" pmc-command doctor)
    set_tests_properties(guest-doctor PROPERTIES
        PASS_REGULAR_EXPRESSION "counted as 1000[0-9][0-9][0-9].*read with no system call")
    # The loops take 8 million instructions, and starting three processes less than 2 million.
    add_guest_test(run "" pmc-command run --details -- $<TARGET_FILE:subject> family 1000000)
    set_tests_properties(guest-run PROPERTIES PASS_REGULAR_EXPRESSION
        "using the hardware.*instr[^\n]*self[^\n]*\n[^ ]*process. +1 +9,[0-9,]+ .*spin +5 +8,010,0[0-4][0-9] ")
    set(twelve r8,r08,r008,r0008,r00008,r000008,r11,r011,r0011,r00011,instructions,cycles)
    add_guest_test(passes "" pmc-command run --passes -e ${twelve} -- $<TARGET_FILE:subject> loop 9000000)
    set_tests_properties(guest-passes PROPERTIES FAIL_REGULAR_EXPRESSION "~|not exact| -( |\n)"
        PASS_REGULAR_EXPRESSION "runs 4 times.*r000008\n[^\n]*\nspin +1 +18,00[^\n]* 18,00[0-9,]+\n.*instructions +cycles")
    # Each instruction is a cycle here, and the loop's own three stay in the cycles.
    add_guest_test(benchmarks "" benchmarks --filter hundred,paused --max-time 0.02 --events ${twelve})
    set_tests_properties(guest-benchmarks PROPERTIES FAIL_REGULAR_EXPRESSION "about|Problems"
        PASS_REGULAR_EXPRESSION "hundred( +100)+ .*instructions +cycles.*hundred +100 +103.*paused +10[01] ")
    add_guest_test(benchmark-threads "" features --filter team --max-time 0.05 --events instructions,cycles)
    set_tests_properties(guest-benchmark-threads PROPERTIES
        PASS_REGULAR_EXPRESSION "threads:1 +2,00[0-9] .*threads:3 +4,00[0-9] ")
    add_program(slower pmc::static command/subject.c)
    target_compile_definitions(slower PRIVATE EXTRA_TURNS=200)
    set(gate pmc-command gate --limit instructions=0.1% --against $<TARGET_FILE:subject> --)
    add_guest_test(gate-passes "" ${gate} $<TARGET_FILE:subject> loop 100000)
    add_guest_test(gate-fails "" ${gate} $<TARGET_FILE:slower> loop 100000)
    set_tests_properties(guest-gate-fails PROPERTIES
        PASS_REGULAR_EXPRESSION "using the hardware.*FAILED: 1 of 1.*spin, instructions: 200,0.. -> 200,4")
    add_guest_test(overflow "PMC_TEST_EXPECT=user" test-overflow ${verbose} --jobs 1)
    add_guest_test(record "" pmc-command record --callers -o /tmp/guest-profile.json -- $<TARGET_FILE:guilty> burn 2000000)
    set_tests_properties(guest-record PROPERTIES PASS_REGULAR_EXPRESSION
        "cycles[^\n]*\n *share.*work/burn\n *(9[0-9]|100).[0-9]% [^\n]*guilty.c:9001 +burn.*from main.*by interrupt")
    add_guest_test(throttled "" pmc-command record -c 5000 -o /tmp/guest-profile.json -- $<TARGET_FILE:guilty> burn 200000)
    set_tests_properties(guest-throttled PROPERTIES PASS_REGULAR_EXPRESSION
        "may be too low.*the kernel stopped an event")
    add_guest_test(memory "PMC_EVENTS=instructions,cycles,r08,r11" stress live-threads 32)
    add_guest_test(vendor "" test-vendor ${verbose} --jobs 1)
    return()
endif()

add_test(NAME pmu COMMAND test-pmu ${verbose} --jobs 1)
set_tests_properties(pmu PROPERTIES SKIP_REGULAR_EXPRESSION "Tested: 0 ")

add_test(NAME vendor COMMAND test-vendor ${verbose})
add_test(NAME fuzz COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/run.sh -seed=1 -runs=20000)
set_tests_properties(fuzz PROPERTIES SKIP_RETURN_CODE 77)

file(GLOB host_sources CONFIGURE_DEPENDS host/*.c)
set(event_sources events/cpus.c events/syntax.c events/groups.c)
add_suite_pair(test-host ${host_sources} ${event_sources})
add_own_suite(test-host-address ${host_sources} ${event_sources} support/implementation.c)
add_own_suite(test-host-thread ${host_sources} support/implementation.c support/plain_runner/runner.c)
target_include_directories(test-host-thread BEFORE PRIVATE support/plain_runner)
foreach(sanitizers address,undefined thread)
    string(REGEX REPLACE ",.*" "" kind ${sanitizers})
    set(flags -O1 -fsanitize=${sanitizers} -fno-sanitize-recover=all)
    target_compile_options(test-host-${kind} PRIVATE ${flags} -DPMCI_DEBUG)
    target_link_options(test-host-${kind} PRIVATE ${flags})
endforeach()

# The tests of sets, with no more than PMC_COUNTERS_ONLY gives. What else check.c has is dropped.
add_implementation(counters-only implementation.c -DPMC_COUNTERS_ONLY)
add_own_suite(test-counters-only host/counters.c)
target_link_libraries(test-counters-only PRIVATE counters-only)
target_compile_options(test-counters-only PRIVATE -ffunction-sections)
target_link_options(test-counters-only PRIVATE LINKER:--gc-sections)

foreach(suite host host-debug host-address host-thread counters-only)
    use_fake_kernel(test-${suite})
    add_test(NAME ${suite} COMMAND test-${suite} ${verbose})
endforeach()
set_tests_properties(host-thread PROPERTIES ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)

# Whole programs, for what happens at exit, at a fork and at dlclose.
add_program(scenario "with-assertions;${CMAKE_DL_LIBS}" programs/scenario.c)
add_library(plugin MODULE programs/plugin.c)
target_link_libraries(plugin PRIVATE pmc::pmc)
target_compile_options(plugin PRIVATE -O0 -DPMCI_DEBUG)
add_program(under-valgrind pmc::pmc programs/under_valgrind.c support/implementation.c)
target_compile_options(under-valgrind PRIVATE -O0 -gdwarf-4)
use_fake_kernel(under-valgrind)
add_suite(test-programs programs/tests.c)
add_dependencies(test-programs scenario plugin under-valgrind compress counters)
add_test(NAME programs COMMAND test-programs ${verbose})

add_suite(test-gate gate/verdicts.c gate/measuring.c gate/silence.c gate/quiet.c gate/limits.c
    gate/strings.c gate/repeats.c)
target_link_libraries(test-gate PRIVATE ${CMAKE_DL_LIBS})
add_test(NAME gate COMMAND test-gate ${verbose})
add_suite(test-estimate estimate/events.c estimate/speed.c)
add_test(NAME estimate COMMAND test-estimate ${verbose})
add_suite(test-unchanged unchanged/functions.c unchanged/suites.c unchanged/blame.c)
add_test(NAME unchanged COMMAND test-unchanged ${verbose})
add_test(NAME gate-jobs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gate/jobs.sh ${PROJECT_BINARY_DIR}
    $<TARGET_OBJECTS:bench-main>)
set_tests_properties(gate-jobs PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME gate-noise COMMAND noise)
if(TARGET vpmu)
    add_test(NAME gate-strings
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gate/charges.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(gate-strings PROPERTIES SKIP_RETURN_CODE 77)
else()
    add_skipped_test(gate-strings "the simulator was not built")
endif()
add_test(NAME recipes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gate/recipes.sh ${PROJECT_BINARY_DIR})
set_tests_properties(recipes PROPERTIES SKIP_RETURN_CODE 77)
foreach(name suite trees trailers history action)
    add_test(NAME revisions-${name}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/revisions/${name}.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(revisions-${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_test(NAME pages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/page/pages.py ${PROJECT_BINARY_DIR})
add_test(NAME page-formats COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/page/formats.py ${PROJECT_BINARY_DIR})
set_tests_properties(pages page-formats PROPERTIES SKIP_RETURN_CODE 77)

# pmc's own gate. The simulator fetches once for each instruction, and nothing is subtracted from
# that count. The baseline holds for one compiler; `make fast-path-baseline` saves it anew.
add_program(pairs pmc::static gate/pairs.c)
if(TARGET vpmu AND "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}${CMAKE_BUILD_TYPE}" STREQUAL "GNU 12.2.0")
    add_test(NAME weight COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/structure/weight.sh
        $<TARGET_OBJECTS:pmc-static> $<TARGET_OBJECTS:counters-only>)
    pmc_add_gate(fast-path BASELINE gate/fast-path.json RULES gate/fast-path.rules
        OPTIONS -e l1i-accesses -r 1 COMMAND pairs)
    # The simulator has no time and no cycles, so this has two other counters in their place.
    pmc_add_gate(fast-path-default BASELINE gate/fast-path-default.json RULES gate/fast-path.rules
        OPTIONS -e instructions,l1i-accesses,branches,l2-misses,llc-misses -r 1 COMMAND pairs)
    add_test(NAME docs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/check.py ${PROJECT_BINARY_DIR})
else()
    foreach(name fast-path fast-path-default weight docs)
        add_skipped_test(${name} "it needs the simulator and gcc 12.2 at -O2")
    endforeach()
endif()

add_suite(test-command command/verbs.c command/simulator.c command/tables.c command/passes.c)
add_test(NAME command COMMAND test-command ${verbose})

# pmc in programs of every shape: C++, libraries, tasks, servers and MPI.
add_program(hosted with-assertions hosts/hosted.c)
add_suite(test-hosts hosts/building.c hosts/harmless.c hosts/examples.c hosts/endless.c hosts/attached.c hosts/ranks.c)
add_dependencies(test-hosts hosted subject pmc-shared pmc-command)
add_test(NAME hosts COMMAND test-hosts ${verbose})

add_library(precise MODULE record/precise.c)
target_link_libraries(precise PRIVATE ${CMAKE_DL_LIBS})
add_program(touching pmc::static record/touching.c)
add_suite(test-record record/profiles.c record/ring.c record/functions.c record/data.c
    record/reading.c record/names.c ../tools/pmc/cli.c ../tools/pmc/results/names.c)
target_compile_definitions(test-record PRIVATE _GNU_SOURCE=)
target_compile_options(test-record PRIVATE -Wno-unused-function)
add_dependencies(test-command precise)
add_test(NAME record COMMAND test-record ${verbose})
add_test(NAME overflow COMMAND test-overflow ${verbose})

add_program(benchmarks-slower bench-main bench/program.c)
target_compile_definitions(benchmarks-slower PRIVATE EXTRA_TURNS=3)
add_suite(test-bench bench/runner.c bench/truth.c)
add_test(NAME keep COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bench/keep.sh)
add_test(NAME bench COMMAND test-bench ${verbose})

# What `scripts/test.sh quick` builds. It runs the tests with the label `quick`.
add_custom_target(quick)
add_dependencies(quick test-host-debug test-pmu pairs pmc-command counters-only)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_suite_pair(test-scripted scripted/reads.c scripted/regions.c scripted/fences.c scripted/cpu.c)
    use_fake_kernel(test-scripted test-scripted-debug)
    target_link_options(test-scripted-objects INTERFACE LINKER:--wrap=clock_gettime)
    add_test(NAME scripted COMMAND test-scripted ${verbose})
    add_test(NAME scripted-debug COMMAND test-scripted-debug ${verbose})
    add_dependencies(quick test-scripted-debug)
    add_test(NAME mutants COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripted/mutants.sh)
    add_subdirectory(guest)
else()
    foreach(name scripted scripted-debug)
        add_skipped_test(${name} "the scripted page needs x86-64")
    endforeach()
endif()

foreach(name diff scale)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}/check.py ${PROJECT_BINARY_DIR})
endforeach()
add_test(NAME portability COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/portability/check.sh)
add_test(NAME overhead COMMAND overhead)
add_program(stress-debug with-assertions stress/stress.c)
target_link_options(stress-debug PRIVATE LINKER:--wrap=mmap)
foreach(name stress stress-debug)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stress/run.sh $<TARGET_FILE:${name}> 1)
endforeach()
foreach(name formats released)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}/check.sh ${PROJECT_BINARY_DIR})
endforeach()
add_test(NAME markdown COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/formats/markdown.py $<TARGET_FILE:pmc-command>)
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh)
add_test(NAME call-circles COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/structure/call-circles.sh $<TARGET_OBJECTS:pmc-command>)
foreach(name problem-kinds layers)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/structure/${name}.sh)
endforeach()

set_tests_properties(formats released package PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(fuzz gate package portability released PROPERTIES COST 60) # the long ones start first
set_tests_properties(host-debug scripted-debug pmu fast-path fast-path-default weight call-circles problem-kinds
    PROPERTIES LABELS quick)
