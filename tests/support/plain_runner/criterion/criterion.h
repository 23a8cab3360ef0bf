/* Stands in for the little of Criterion that the suites use. The real runner cannot start under
 * ThreadSanitizer, whose shadow memory lies where it maps its own. */
#ifndef PLAIN_RUNNER_H
#define PLAIN_RUNNER_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

struct plain_suite {
    void (*init)(void), (*fini)(void);
};

void plain_add(const char *name, const struct plain_suite *suite, void (*test)(void));
void plain_check(bool passed, bool is_fatal, const char *file, int line, const char *condition);
_Noreturn void plain_skip(const char *reason);

#define TestSuite(suite, ...) static const struct plain_suite suite##_suite = {__VA_ARGS__}

#define Test(suite, name)                                               \
    static void suite##_##name(void);                                   \
    __attribute__((constructor)) static void add_##suite##_##name(void) \
    {                                                                   \
        plain_add(#suite "::" #name, &suite##_suite, suite##_##name);   \
    }                                                                   \
    static void suite##_##name(void)

#define PLAIN_CHECK(is_fatal, condition, ...) \
    plain_check(condition, is_fatal, __FILE__, __LINE__, #condition)
#define PLAIN_COMPARE(is_fatal, operator, a, b, ...) PLAIN_CHECK(is_fatal, (a) operator(b), )

#define cr_expect(...) PLAIN_CHECK(false, __VA_ARGS__, )
#define cr_assert(...) PLAIN_CHECK(true, __VA_ARGS__, )
#define cr_expect_eq(...) PLAIN_COMPARE(false, ==, __VA_ARGS__, )
#define cr_expect_gt(...) PLAIN_COMPARE(false, >, __VA_ARGS__, )
#define cr_expect_geq(...) PLAIN_COMPARE(false, >=, __VA_ARGS__, )
#define cr_assert_eq(...) PLAIN_COMPARE(true, ==, __VA_ARGS__, )
#define cr_assert_leq(...) PLAIN_COMPARE(true, <=, __VA_ARGS__, )
#define cr_expect_not(condition) cr_expect(!(condition))
#define cr_expect_null(pointer) cr_expect((pointer) == NULL)
#define cr_expect_not_null(...) PLAIN_COMPARE(false, !=, NULL, __VA_ARGS__, )
#define cr_assert_not_null(...) PLAIN_COMPARE(true, !=, NULL, __VA_ARGS__, )
#define cr_expect_str_eq(a, b) cr_expect(strcmp(a, b) == 0)
#define cr_expect_str_empty(text) cr_expect_str_eq(text, "")
#define cr_expect_float_eq(a, b, slack) cr_expect(fabs((a) - (b)) <= (slack))
#define cr_skip_test(format, reason) plain_skip(reason)

#endif
