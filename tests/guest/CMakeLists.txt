# The x86-64 guest's suites. It runs the programs that were built for this machine.
option(PMC_X86_GUEST "Run tests in the x86-64 guest, whose QEMU is built on first use" OFF)

# The README's first block of C, as it stands there.
file(READ ${PROJECT_SOURCE_DIR}/README.md readme)
string(REGEX MATCH "```c\n([^`]*)```" block "${readme}")
file(GENERATE OUTPUT readme.c CONTENT "${CMAKE_MATCH_1}")
add_executable(readme ${CMAKE_CURRENT_BINARY_DIR}/readme.c)
target_link_libraries(readme PRIVATE pmc::pmc)

add_program(sets with-assertions sets.c)
add_program(work pmc::static work.c)
add_suite(test-guest every_cpu.c skylake.c alderlake.c cloud.c)
set_target_properties(readme work sets PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# The simulator is not among them, so a gate takes the hardware.
set(files "")
foreach(target pmc-command pmc-strings readme work sets benchmarks compress)
    string(APPEND files "$<TARGET_FILE:${target}>:")
endforeach()

function(add_x86_test name cpu environment program)
    if(PMC_X86_GUEST)
        add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/run-guest.sh $<TARGET_FILE:${program}> ${ARGN})
        set_tests_properties(${name} PROPERTIES COST 50 ENVIRONMENT "GUEST_CPU=${cpu};${environment}")
    else()
        add_skipped_test(${name} "it needs the x86-64 guest, which -DPMC_X86_GUEST=ON builds")
    endif()
endfunction()

function(add_x86_commands name cpu suites)
    add_x86_test(${name} ${cpu} "GUEST_USER=root;GUEST_FILES=${files}" test-guest
        --color=never --jobs 1 --filter "@(${suites})/*")
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Tested: 0 ")
endfunction()

# Real x86 counts one more instruction for each interrupt, as Zen 3 does here.
set(user_reads PMC_TEST_EXPECT=user)
add_x86_test(skylake-pmu skylake ${user_reads} test-pmu ${verbose} --jobs 1)
add_x86_test(zen3-pmu zen3,pmu-overcount=on ${user_reads} test-pmu-debug ${verbose} --jobs 1)
add_x86_test(alderlake-pmu alderlake ${user_reads} test-pmu ${verbose} --jobs 1)
add_x86_commands(skylake-commands skylake "every_cpu|skylake")
add_x86_commands(zen3-commands zen3,pmu-overcount=on every_cpu)
add_x86_commands(alderlake-commands alderlake "every_cpu|alderlake")
add_x86_commands(own-ticks alderlake,pmu-tsc-lead=5000000 own_ticks)
if(PMC_X86_GUEST)
    math(EXPR percent_of_limits "${percent_of_limits} * 115 / 100")
    add_test(NAME skylake-overhead COMMAND ${PROJECT_SOURCE_DIR}/tests/pmu/costs.sh ${percent_of_limits}
        $<TARGET_FILE:overhead> $<TARGET_FILE:overhead-shared>)
else()
    add_skipped_test(skylake-overhead "it needs the x86-64 guest, which -DPMC_X86_GUEST=ON builds")
endif()
add_x86_commands(cloud skylake,pmu-counters=2,pmu-dead=0x412e,pmu-trap=1000 cloud)
add_x86_commands(two-counters zen4,pmu-counters=2 two_counters)
