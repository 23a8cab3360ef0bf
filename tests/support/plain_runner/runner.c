/* Runs each test in a process of its own. */
#include "criterion/criterion.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_TESTS = 256,
    TIME_LIMIT = 120,
    SKIPPED = 77
};

static struct test {
    const char *name;
    const struct plain_suite *suite;
    void (*run)(void);
} tests[MOST_TESTS];
static int test_count;
static const struct test *current;
static int exit_status;

void plain_add(const char *name, const struct plain_suite *suite, void (*test)(void))
{
    if (test_count == MOST_TESTS)
        abort();
    tests[test_count++] = (struct test){name, suite, test};
}

static _Noreturn void finish(int status)
{
    if (current->suite->fini)
        current->suite->fini();
    exit(status);
}

void plain_check(bool passed, bool is_fatal, const char *file, int line, const char *condition)
{
    if (passed)
        return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    exit_status = EXIT_FAILURE;
    if (is_fatal)
        finish(exit_status);
}

void plain_skip(const char *reason)
{
    fprintf(stderr, "[SKIP] %s: %s\n", current->name, reason);
    finish(SKIPPED);
}

int main(void)
{
    int failed = 0;
    int skipped = 0;

    for (current = tests; current < tests + test_count; current++) {
        int status = -1;

        if (fork() == 0) {
            alarm(TIME_LIMIT);
            current->suite->init();
            current->run();
            finish(exit_status);
        }
        wait(&status);
        if (WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED) {
            skipped++;
        } else if (status != 0) {
            fprintf(stderr, "[FAIL] %s\n", current->name);
            failed++;
        }
    }
    printf("%d passed, %d failed, %d skipped\n", test_count - failed - skipped, failed, skipped);
    return failed > 0 || test_count == 0;
}
