/* The calls to the simulated PMU, which takes the kernel's place under `pmc run`. */
#ifndef PMCI_SYS_SIMULATOR_H
#define PMCI_SYS_SIMULATOR_H

#include "protocol.h"
#include "syscalls.h"

enum pmci_pmu {
    PMCI_REAL_PMU,
    PMCI_SIMULATED_PMU,
    PMCI_FOREIGN_SIMULATOR /* of another version of the protocol */
};

static PMCI_NOINLINE long pmci_sys_simulate(enum pmci_simulator_request request, long first,
                                            uintptr_t second, uintptr_t third)
{
    const uintptr_t words[6] = {(uintptr_t)request, (uintptr_t)first, second, third, 0, 0};

    return (long)pmci_arch_ask_valgrind(words);
}

/* On a real CPU, asking costs a handful of instructions. */
static enum pmci_pmu pmci_sys_pmu(void)
{
    return (enum pmci_pmu)pmci_sys_simulate(PMCI_SIM_HELLO, PMCI_PROTOCOL_VERSION, 0, 0);
}

static PMCI_NOINLINE int pmci_sys_is_simulated(void)
{
    return pmci_sys_pmu() != PMCI_REAL_PMU;
}

#endif
