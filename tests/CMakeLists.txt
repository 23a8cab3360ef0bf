pmc_require(criterion criterion/criterion.h libcriterion-dev)
pmc_require(jansson jansson.h libjansson-dev)
pmc_require(z zlib.h zlib1g-dev)

add_compile_definitions(BUILD_FOLDER="${PROJECT_BINARY_DIR}" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

add_library(implementation OBJECT support/implementation.c)
target_link_libraries(implementation PUBLIC pmc::pmc)

# For a suite that lists support/implementation.c, to compile it with flags of its own.
function(add_own_suite name)
    add_executable(${name} ${ARGN} ${PROJECT_SOURCE_DIR}/tests/support/check.c)
    target_link_libraries(${name} PRIVATE pmc::pmc pmc_with_criterion pmc_with_jansson)
endfunction()

function(add_suite name)
    add_own_suite(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE implementation)
endfunction()

# The fake kernel stands behind the two libc calls that the header reaches the kernel through.
function(use_fake_kernel name)
    target_sources(${name} PRIVATE support/fake_kernel.c)
    target_link_options(${name} PRIVATE LINKER:--wrap=syscall,--wrap=mmap)
endfunction()

function(add_skipped_test name reason)
    add_test(NAME ${name} COMMAND sh -c "echo 'SKIPPED: ${reason}'; exit 77")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Criterion names the tests that skip only when it is verbose.
set(verbose --verbose --color=never --timeout 120)

# Real counters: this machine's, if it has any, or the guest's.
add_suite(test-pmu pmu/counters.c pmu/regions.c pmu/overhead.c pmu/lifecycle.c pmu/known_work.c)

# The header with libpfm, which is also the outside reference for its table of CPUs.
add_own_suite(test-vendor events/vendor.c support/implementation.c)
use_fake_kernel(test-vendor)
target_link_libraries(test-vendor PRIVATE pmc_with_pfm)
target_compile_definitions(test-vendor PRIVATE PMC_LIBPFM)

add_executable(subject command/subject.c)
target_link_libraries(subject PRIVATE pmc::pmc)
add_executable(benchmarks bench/program.c)
target_link_libraries(benchmarks PRIVATE pmc::pmc)

add_executable(guilty record/guilty.c)
target_link_libraries(guilty PRIVATE pmc::pmc ${CMAKE_DL_LIBS})
add_own_suite(test-overflow record/overflow.c pmu/known_work.c support/implementation.c)
target_compile_definitions(test-overflow PRIVATE PMC_OVERFLOW)

add_executable(stress stress/stress.c)
target_link_libraries(stress PRIVATE pmc::pmc)
target_link_options(stress PRIVATE LINKER:--wrap=mmap)

if(CMAKE_CROSSCOMPILING)
    function(add_guest_test name environment)
        add_test(NAME guest-${name} COMMAND ${ARGN})
        set_tests_properties(guest-${name} PROPERTIES ENVIRONMENT "${environment}")
    endfunction()

    add_guest_test(user-reads "PMC_TEST_EXPECT=user" test-pmu ${verbose} --jobs 1)
    add_guest_test(user-access-off "PMC_TEST_EXPECT=syscall;GUEST_USER_ACCESS=0"
        test-pmu ${verbose} --jobs 1)
    add_guest_test(paranoid "GUEST_PARANOID=3" counters)
    set_tests_properties(guest-paranoid PROPERTIES
        PASS_REGULAR_EXPRESSION "instructions +kernel.perf_event_paranoid is 3")
    add_test(NAME guest-compress
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pmu/compress.sh $<TARGET_FILE:compress>)
    add_guest_test(overhead "GUEST_USER=root" overhead)
    set_tests_properties(guest-overhead PROPERTIES FAIL_REGULAR_EXPRESSION "not measured")
    add_guest_test(doctor "" pmc-command doctor)
    set_tests_properties(guest-doctor PROPERTIES
        PASS_REGULAR_EXPRESSION "counted as 1000[0-9][0-9][0-9].*read with no system call")
    add_guest_test(run "" pmc-command run -- $<TARGET_FILE:subject> family 1000000)
    set_tests_properties(guest-run PROPERTIES PASS_REGULAR_EXPRESSION
        "using the hardware.*instructions.*process. +1 +[89],[0-9,]+ .*spin +5 +8,010,0[0-4][0-9] ")
    set(twelve r8,r08,r008,r0008,r00008,r000008,r11,r011,r0011,r00011,instructions,cycles)
    add_guest_test(passes "" pmc-command run --passes -e ${twelve} -- $<TARGET_FILE:subject> loop 9000000)
    set_tests_properties(guest-passes PROPERTIES FAIL_REGULAR_EXPRESSION "scaled|not counted"
        PASS_REGULAR_EXPRESSION "runs 4 times.*r000008[^\n]*\n[^\n]*\nspin +1 +18,00")
    add_guest_test(benchmarks "" benchmarks --filter hundred,paused --max-time 0.02 --events ${twelve})
    set_tests_properties(guest-benchmarks PROPERTIES FAIL_REGULAR_EXPRESSION "about|Problems"
        PASS_REGULAR_EXPRESSION "hundred( +100)+ .*instructions +cycles.*hundred +100 +100.*paused +10[01] ")
    add_executable(slower command/subject.c)
    target_link_libraries(slower PRIVATE pmc::pmc)
    target_compile_definitions(slower PRIVATE EXTRA_TURNS=200)
    set(gate pmc-command gate --limit instructions=0.1% --against $<TARGET_FILE:subject> --)
    add_guest_test(gate-passes "" ${gate} $<TARGET_FILE:subject> loop 100000)
    add_guest_test(gate-fails "" ${gate} $<TARGET_FILE:slower> loop 100000)
    set_tests_properties(guest-gate-fails PROPERTIES
        PASS_REGULAR_EXPRESSION "using the hardware.*FAILED: 1 of 1.*spin, instructions: 200,0.. -> 200,4")
    add_guest_test(overflow "PMC_TEST_EXPECT=user" test-overflow ${verbose} --jobs 1)
    add_guest_test(record "" pmc-command record --callers -o /tmp/r.json -- $<TARGET_FILE:guilty> burn 2000000)
    set_tests_properties(guest-record PROPERTIES PASS_REGULAR_EXPRESSION
        "cycles +share.*work/burn [^\n]*\n  burn +(9[0-9]|100).[0-9]% [^\n]*guilty.c:9001 .*from main.*by interrupt")
    add_guest_test(throttled "" pmc-command record -c 5000 -o /tmp/r.json -- $<TARGET_FILE:guilty> burn 200000)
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
foreach(sanitizers "" address,undefined thread)
    string(REGEX REPLACE "^([a-z]+).*" "-\\1" suffix "${sanitizers}")
    add_own_suite(test-host${suffix} ${host_sources} support/implementation.c)
    use_fake_kernel(test-host${suffix})
    add_test(NAME host${suffix} COMMAND test-host${suffix} ${verbose})
    if(sanitizers)
        set(flags -O1 -fsanitize=${sanitizers} -fno-sanitize-recover=all)
        target_compile_options(test-host${suffix} PRIVATE ${flags})
        target_link_options(test-host${suffix} PRIVATE ${flags})
        set_tests_properties(host${suffix} PROPERTIES ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
    endif()
endforeach()
foreach(suite test-host test-host-address)
    target_sources(${suite} PRIVATE events/cpus.c events/syntax.c events/groups.c)
endforeach()
target_sources(test-host-thread PRIVATE support/plain_runner/runner.c)
target_include_directories(test-host-thread BEFORE PRIVATE support/plain_runner)

# Whole programs, for what happens at exit, at a fork and at dlclose.
add_executable(scenario programs/scenario.c)
target_link_libraries(scenario PRIVATE pmc::pmc ${CMAKE_DL_LIBS})
add_library(plugin MODULE programs/plugin.c)
target_link_libraries(plugin PRIVATE pmc::pmc)
add_executable(under-valgrind programs/under_valgrind.c support/implementation.c)
target_link_libraries(under-valgrind PRIVATE pmc::pmc)
target_compile_options(under-valgrind PRIVATE -O0 -gdwarf-4)
use_fake_kernel(under-valgrind)
add_suite(test-programs programs/tests.c)
add_dependencies(test-programs scenario plugin under-valgrind compress counters)
add_test(NAME programs COMMAND test-programs ${verbose})

add_suite(test-gate gate/verdicts.c gate/measuring.c gate/strings.c)
target_link_libraries(test-gate PRIVATE ${CMAKE_DL_LIBS})
add_test(NAME gate COMMAND test-gate ${verbose})
add_test(NAME recipes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gate/recipes.sh ${PROJECT_BINARY_DIR})
set_tests_properties(recipes PROPERTIES SKIP_RETURN_CODE 77)

# pmc's own gate. The simulator fetches once for each instruction, and nothing is subtracted from
# that count. The baseline holds for one compiler; `make fast-path-baseline` saves it anew.
add_executable(pairs gate/pairs.c)
target_link_libraries(pairs PRIVATE implementation)
if(TARGET vpmu AND "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}${CMAKE_BUILD_TYPE}" STREQUAL "GNU 12.2.0")
    pmc_add_gate(fast-path BASELINE gate/fast-path.json RULES gate/fast-path.rules
        OPTIONS -e l1i-accesses -r 1 COMMAND pairs)
else()
    add_skipped_test(fast-path "it needs the simulator and gcc 12.2 at -O2")
endif()

add_suite(test-command command/verbs.c command/simulator.c)
add_test(NAME command COMMAND test-command ${verbose})

add_library(precise MODULE record/precise.c)
target_link_libraries(precise PRIVATE ${CMAKE_DL_LIBS})
add_suite(test-record record/profiles.c record/ring.c record/functions.c)
add_dependencies(test-command precise)
add_test(NAME record COMMAND test-record ${verbose})
add_test(NAME overflow COMMAND test-overflow ${verbose})

add_executable(benchmarks-slower bench/program.c)
target_link_libraries(benchmarks-slower PRIVATE pmc::pmc)
target_compile_definitions(benchmarks-slower PRIVATE EXTRA_TURNS=2)
add_suite(test-bench bench/runner.c)
add_test(NAME bench COMMAND test-bench ${verbose})

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_suite(test-scripted scripted/reads.c scripted/regions.c scripted/fences.c scripted/cpu.c)
    use_fake_kernel(test-scripted)
    add_test(NAME scripted COMMAND test-scripted ${verbose})
    add_test(NAME mutants COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripted/mutants.sh)
    add_subdirectory(guest)
else()
    add_skipped_test(scripted "the scripted page needs x86-64")
endif()

add_test(NAME portability COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/portability/check.sh)
add_test(NAME overhead COMMAND overhead)
add_test(NAME stress COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stress/run.sh $<TARGET_FILE:stress> 1)
add_test(NAME formats COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/formats/check.sh ${PROJECT_BINARY_DIR})
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh)
set_tests_properties(formats package PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(fuzz gate package portability PROPERTIES COST 60) # the long ones start first
