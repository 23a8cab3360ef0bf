/* Which process of a parallel job this is, and on which machine. */
#ifndef PMCI_SYS_RANK_H
#define PMCI_SYS_RANK_H

#include "syscalls.h"

enum {
    PMCI_RANK_SIZE = 10,
    PMCI_HOST_SIZE = 65
};

/* In digits, as the launcher set it; NULL if none did. MPICH's and Open MPI's come before Slurm's,
 * which an mpirun inside a Slurm job hands on unchanged. */
static PMCI_COLD const char *pmci_rank_text(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                            "SLURM_PROCID"};

    for (size_t i = 0; i < PMCI_LENGTH(variables); i++) {
        const char *value = pmci_sys_variable(variables[i]);
        size_t digits = value ? strspn(value, "0123456789") : 0;

        if (digits > 0 && digits < PMCI_RANK_SIZE && !value[digits] &&
            (value[0] != '0' || digits == 1))
            return value;
    }
    return NULL;
}

static void pmci_sys_host(char name[PMCI_HOST_SIZE])
{
    char fields[6][PMCI_HOST_SIZE] = {"", ""}; /* the kernel's struct new_utsname */

    PMCI_SYSCALL(SYS_uname, fields);
    memcpy(name, fields[1], PMCI_HOST_SIZE);
}

#endif
