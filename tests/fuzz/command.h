/* What the targets for the command's readers share. The command ends on bad input and frees little,
 * so exit() is wrapped, and long runs need -fork=1. */
#ifndef FUZZ_COMMAND_H
#define FUZZ_COMMAND_H

#include "../../tools/pmc/judging/internal.h"

#include <pmc_impl/format/output.h>
#include <setjmp.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
_Noreturn void __real_exit(int status);
_Noreturn void __wrap_exit(int status);

static jmp_buf escape;
static bool can_escape;

void __wrap_exit(int status)
{
    if (can_escape)
        longjmp(escape, 1);
    __real_exit(status);
}

static void read_file(const char *path);

static void judge_and_write(struct results *old, struct results *new, struct rules *rules)
{
    static pmci_writer *const writers[] = {write_verdict_text, write_verdict_markdown,
                                           write_verdict_junit, write_verdict_json,
                                           write_verdict_bencher};
    struct verdict verdict = judge(old, new, rules);

    for (size_t i = 0; i < PMCI_LENGTH(writers); i++)
        pmci_output(writers[i], &verdict, NULL, -1);
}

static struct results *stored_baseline(void)
{
    static struct results *baseline;
    const char *why;

    if (!baseline)
        baseline = checked(results_load(SOURCE_FOLDER "/tests/formats/v1/baseline.json", &why));
    return baseline;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char path[32];
    static int file;

    if (!path[0]) {
        file = (int)PMCI_SYSCALL(SYS_memfd_create, "input", 0L);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != (ssize_t)size)
        abort();
    can_escape = true;
    if (!setjmp(escape))
        read_file(path);
    can_escape = false;
    PMCI_SYSCALL(SYS_close_range, (long)file + 1, (long)file + 8, 0L); /* left open by an escape */
    return 0;
}

#endif
