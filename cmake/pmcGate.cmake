# pmc_add_gate(NAME BASELINE file [RULES file] [LIMITS rule...] [OPTIONS flag...]
#              COMMAND program [argument...])
#
# Adds the test NAME, which checks the command against the baseline, and the target NAME-baseline,
# which saves it. Both run in the current source folder. The program may be a target.
function(pmc_add_gate name)
    cmake_parse_arguments(PARSE_ARGV 1 gate "" "BASELINE;RULES" "LIMITS;OPTIONS;COMMAND")
    if(NOT gate_BASELINE OR NOT gate_COMMAND OR gate_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "Write pmc_add_gate(${name} BASELINE file COMMAND program [argument...])")
    endif()
    if(TARGET pmc::command)
        set(pmc $<TARGET_FILE:pmc::command>)
    else()
        find_program(PMC_COMMAND pmc)
        if(NOT PMC_COMMAND)
            message(FATAL_ERROR "A gate needs the pmc command; install it, or set PMC_BUILD_TOOLS=ON")
        endif()
        set(pmc ${PMC_COMMAND})
    endif()

    list(POP_FRONT gate_COMMAND program)
    if(TARGET ${program})
        set(program $<TARGET_FILE:${program}>)
    endif()
    list(TRANSFORM gate_LIMITS PREPEND --limit=)
    if(gate_RULES)
        list(PREPEND gate_LIMITS --rules=${gate_RULES})
    endif()
    set(rest ${gate_LIMITS} ${gate_OPTIONS} -- ${program} ${gate_COMMAND})

    add_test(NAME ${name} COMMAND ${pmc} gate --baseline ${gate_BASELINE} ${rest}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    add_custom_target(${name}-baseline COMMAND ${pmc} gate --save ${gate_BASELINE} ${rest}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
endfunction()
