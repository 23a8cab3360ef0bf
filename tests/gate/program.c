/* A program to gate: program [MODE]. Macros make its other builds. */
#include "../support/internals.h"

#ifndef PARSE_TURNS
#define PARSE_TURNS 50000
#endif
#ifndef EMIT
#define EMIT "emit"
#endif

static inline void tokenise(void)
{
    pmci_arch_spin(PARSE_TURNS);
}

static __attribute__((noinline)) void parse(void)
{
    PMC_SCOPE("parse");
    tokenise();
}

static __attribute__((noinline)) void emit(void)
{
    PMC_SCOPE(EMIT);
    pmci_arch_spin(200000);
    pmc_pause();
    pmci_arch_spin(PARSE_TURNS);
    pmc_resume();
}

static void wait_on_the_clock(void)
{
    PMC_SCOPE("timed");
    pmci_arch_spin(1 + pmci_sys_now() / 1000 % 10000);
}

/* Its counts follow the stack's address, the environment, lazy binding and alignment. */
static void be_touchy(void)
{
    char text[4096] = "";
    const char *shift = getenv("SHIFT");
    char *copy = text + 2048 + (shift ? atoi(shift) : 0);
    PMC_SCOPE("touchy");

    pmci_arch_spin(1 + (uintptr_t)text / 16 % 4096);
    PMC_KEEP(getenv("NOT_SET"));
    memset(text, 'x', 700);
    for (size_t i = 0; i < 600; i++) {
        PMC_KEEP(strcpy(copy, text + i)); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
        PMC_KEEP(strcmp(copy, text + i));
        PMC_KEEP(strncmp(copy, text, i));
        PMC_KEEP(memchr(copy, 'y', i));
    }
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";

    if (strcmp(mode, "touchy") == 0) {
        be_touchy();
        return 0;
    }
    PMC_BEGIN("main");
    parse();
    emit();
    PMC_END("main");
    if (strcmp(mode, "timed") == 0)
        wait_on_the_clock();
    if (strcmp(mode, "_exit") == 0)
        _exit(0);
    if (strcmp(mode, "unended") == 0)
        PMC_BEGIN("parse");
    puts("this is the program's own output");
    return strcmp(mode, "fail") == 0;
}
