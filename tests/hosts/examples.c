/* The examples of threads, tasks, servers and ranks give their known work. With gcc at -O2, a turn
 * of their loops is three instructions. */
#include "hosts.h"

#include <signal.h>

#define EXAMPLE(file) FLAGS SOURCE("examples/" file) LIBPMC "&&"

enum {
    TURN = 3,
    REQUEST = 5000 * TURN
};

TestSuite(examples, .init = require_simulator, .fini = leave_scratch_folder);

static uint64_t figure_of(const char *path, const char *key)
{
    return number_at(value_of(saved(), path, "instructions"), key);
}

/* `switching` is what the program's own five switches take. */
static void expect_ten_requests(const char *path, uint64_t switching)
{
    expect_equal(calls_of(path), 10);
    expect_between(figure_of(path, "min"), REQUEST, REQUEST + switching);
    expect_equal(figure_of(path, "max"), figure_of(path, "min"));
    expect_equal(problems(), 0);
}

Test(examples, fibers)
{
    expect_success("gcc" EXAMPLE("fibers.c") SIMULATED "./a.out");
    expect_ten_requests("scheduler/request", 700);
    expect_equal(figure_of("scheduler", "self"),
                 figure_of("scheduler", "total") - figure_of("scheduler/request", "total"));
}

Test(examples, coroutines_and_what_is_said_without_their_tasks)
{
    expect_success("g++ -std=c++20" EXAMPLE("coroutines.cpp") SIMULATED "./a.out");
    expect_ten_requests("request", 200);
    expect_success("grep -v 'pmc_task_'" SOURCE(
        "examples/coroutines.cpp") ">bare.cpp && g++ -std=c++20" FLAGS "bare.cpp" LIBPMC
                                   "&&" SIMULATED "./a.out");
    expect_equal(problem_count(saved(), "overlapping-calls", "coroutines"), 9);
}

Test(examples, pool)
{
    expect_success("gcc" EXAMPLE("pool.c") SIMULATED "./a.out");
    expect_ten_requests("request", 60);
}

static void expect_range(const char *path, const char *key, uint64_t least, uint64_t most,
                         uint64_t calls_each)
{
    json_t *range = json_object_get(value_of(saved(), path, "instructions"), key);

    expect_equal(number_at(range, "count"), 4);
    expect_between(number_at(range, "least"), least, least + 8 * calls_each);
    expect_between(number_at(range, "mean"), (least + most) / 2,
                   (least + most) / 2 + 8 * calls_each);
    expect_between(number_at(range, "most"), most, most + 8 * calls_each);
}

Test(examples, openmp)
{
    expect_success("gcc -fopenmp" EXAMPLE("openmp.c") "OMP_WAIT_POLICY=passive" SIMULATED
                                                      "./a.out");
    expect_equal(json_array_size(json_object_get(saved(), "regions")), 3);
    expect_equal(calls_of("step/kernel"), 400);
    expect_range("step/kernel", "by_thread", 10 * 55000 * TURN, 10 * 355000 * TURN, 100);
    expect_contains(file_text("err"), "other threads excluded");
}

Test(examples, openmp_threads_may_be_a_region_ahead_of_the_main_one_or_behind)
{
    expect_success(
        "echo '#include <omp.h>\n#include <pmc.h>\n#include <unistd.h>\n"
        "int main(int n, char **v) { PMC_SCOPE(\"step\");\n#pragma omp parallel num_threads(2)\n"
        "{ int is_main = omp_get_thread_num() == 0; usleep(!is_main * 50000);\n"
        "{ PMC_SCOPE(\"a\"); usleep(is_main * (n > 1) * 100000); }"
        "{ PMC_SCOPE(\"b\"); usleep(is_main * 100000); } } return !v; }' >two.c && gcc "
        "-fopenmp" FLAGS "two.c" LIBPMC);
    for (int i = 0; i < 2; i++) {
        expect_success(i ? "PMC_INHERIT=1" REPORTED "./a.out behind"
                         : "PMC_INHERIT=1" REPORTED "./a.out");
        expect_equal(calls_of("step/a"), 2);
        expect_equal(calls_of("step/b"), 2);
    }
}

Test(examples, server)
{
    expect_equal(
        run("gcc" EXAMPLE("server.c") "seq 100 >in && {" SIMULATED "./a.out <in >served &" UNTIL(
            "grep -qs 100 served") "; kill $!; wait $!; }"),
        128 + SIGTERM);
    expect_equal(calls_of("request"), 100);
    expect_between(figure_of("request", "total"), 5050000 * TURN, 5050000 * TURN + 8 * 100);
}

Test(examples, mpi)
{
    require("mpicc.mpich --version");
    expect_success(
        "mpicc.mpich" EXAMPLE("mpi.c") "mpirun.mpich -n 4" PMC
                                       "run --pmu sim -e instructions -o %h-%r.json ./a.out &&" PMC
                                       "report -o r.json $(uname -n)-[0-3].json");
    expect_range("compute", "by_rank", 1000000 * TURN, 4000000 * TURN, 10);
    expect_contains(
        text_at(json_object_get(value_of(saved(), "compute", "instructions"), "by_rank"),
                "slowest"),
        "rank 3 on ");
    expect_within(figure_of("compute", "p50"), 200000 * TURN, 200000 * TURN / 16);
    expect_success("PMC_EVENTS=time PMC_OUTPUT=own-%r.json mpirun.mpich -n 4 ./a.out &&" PMC
                   "report own-*.json");
    expect_contains(file_text("out"), "the sum of 4 ranks");
    expect_success(NATIVE "mpirun.mpich -n 4 ./a.out");
    expect_contains(file_text("err"), "time by rank");
}
