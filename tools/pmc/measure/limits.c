/* Says where the simulator made a program take another path than it does natively.
 * tools/vpmu/limits.c finds those places. */
#include "internal.h"

static const struct {
    const char *name;
    const char *before, *after; /* the detail */
} limits[] = {
    {"long-double", "code in ",
     " computes with long double, which has the 53 bits of a double in the simulator; if a result "
     "or a loop depends on that, use --pmu hardware"},
    {"float-modes", "",
     "the program set a rounding mode, flush-to-zero or a floating-point trap, which the simulator "
     "mostly ignores; if a result or a loop depends on that, use --pmu hardware"},
    {"float-flags", "",
     "the program tested the floating-point exception flags, which the simulator never sets; if it "
     "acts on them, use --pmu hardware"},
    {"heap", "",
     "the simulator refused to let sbrk() grow the heap past 8 MiB; take memory by mmap() or "
     "malloc(), or use --pmu hardware"},
    {"features", "code in ",
     " asks for the CPU's features, and the simulator hides some that this CPU has, such as "
     "AVX-512 "
     "and SHA; any code that needs those did not run, and only --pmu hardware measures it"},
    {"call", "the simulator refused system call ",
     " with ENOSYS, so the program may have done without; build pmc with a newer Valgrind, or use "
     "--pmu hardware"},
    {"address-space", "the simulator refused to map ",
     " GiB that the kernel would, as it has under 64 GiB of address space in one piece; reserve "
     "less, or use --pmu hardware"},
    {"descriptors", "",
     "the program wanted more descriptors, and cannot raise its limit in the simulator; raise it "
     "first, with `ulimit -n`"},
    {"signal", "",
     "the program could not handle SIGRTMAX, which the simulator keeps for itself; choose a lower "
     "signal, or use --pmu hardware"},
    {"threads", "",
     "the program reached the simulator's limit of 2,048 threads; start fewer, or use --pmu "
     "hardware"},
    {"mappings", "",
     "the program made more mappings than the simulator can hold, which is about 30,000; make "
     "fewer, "
     "or use --pmu hardware"},
    {"stacks", "",
     "the program switched stacks inside a function of --functions, as a coroutine does; such a "
     "call counts only up to the switch, so choose functions that do not yield, or use tasks"},
    {"turns", "",
     "a process had over 64 threads, and only so many take their turns in the same order in every "
     "run; if counts vary, start fewer"},
};

void note_limit(struct results *results, char *text)
{
    const char *name = strsep(&text, " ");
    const char *detail = text ? strsep(&text, "\n") : "";

    for (size_t i = 0; i < PMCI_LENGTH(limits); i++) {
        if (strcmp(name, limits[i].name) == 0)
            results_add_problem(
                results, PMCI_SIMULATOR_DIFFERS,
                interned(text_of("%s%s%s", limits[i].before, detail, limits[i].after)), 1);
    }
}
