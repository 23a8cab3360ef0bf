/* Whole programs for tests.c to run: scenario NAME [ARGUMENT]. */
#define _GNU_SOURCE
#include "../support/internals.h"

#include "support/descriptors.h"

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <locale.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *program, *argument;

static void require(int condition)
{
    if (!condition)
        _exit(99);
}

static void *job(void *unused)
{
    PMC_SCOPE("job");
    return unused;
}

static void nothing(void)
{
}

static void plain(void)
{
    pthread_t thread;

    for (int i = 0; i < 1234; i++)
        job(NULL);
    require(!pthread_create(&thread, NULL, job, NULL) && !pthread_join(thread, NULL));
    puts("program output");
}

static void in_locale(void)
{
    require(setlocale(LC_ALL, "") && localeconv()->decimal_point[0] == ',');
    plain();
}

static void moves_away(void)
{
    require(chdir("/") == 0);
    job(NULL);
}

static void forks(void)
{
    PMC_BEGIN("parent");
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            PMC_END("parent");
            if (i == 0)
                job(NULL);
            exit(0);
        }
        wait(NULL);
    }
    if (fork() == 0)
        exit(0);
    wait(NULL);
    PMC_END("parent");
}

static void starts_children(void)
{
    for (int i = 0; i < 2; i++) {
        if (fork() == 0)
            _exit(execl(program, program, "plain", NULL));
        wait(NULL);
    }
    PMC_SCOPE("parent");
}

static void execs(void)
{
    job(NULL);
    execlp("ls", "ls", "-l", "/proc/self/fd", NULL);
}

static void *work_forever(void *unused)
{
    for (;;)
        job(unused);
    return NULL;
}

static void at_exit(void)
{
    PMC_SCOPE("atexit");
}

static void exits_in_the_thick_of_it(void)
{
    pthread_t thread;

    require(atexit(at_exit) == 0);
    for (int i = 0; i < 3; i++)
        require(!pthread_create(&thread, NULL, work_forever, NULL));
    PMC_BEGIN("unfinished");
    usleep(20000);
    exit(7);
}

static ssize_t write_after_shutdown(void *cookie, const char *data, size_t size)
{
    (void)data;
    job(cookie);
    pmc_region_begin("late");
    pmc_pause();
    require(pmc_reset() == -ESHUTDOWN && pmc_report_save("late.json") == -ESHUTDOWN);
    require(write(STDOUT_FILENO, "survived\n", 9) == 9);
    return (ssize_t)size;
}

/* Streams are flushed after every destructor has run. */
static void calls_after_shutdown(void)
{
    job(NULL);
    fputs("x", fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_after_shutdown}));
}

static void exits_from_a_handler(void)
{
    struct itimerval soon = {.it_value = {.tv_usec = 5000}};

    job(NULL);
    signal(SIGALRM, exit);
    setitimer(ITIMER_REAL, &soon, NULL);
    work_forever(NULL);
}

static void *(*plugin_work)(void *);
static sem_t has_worked, may_end;

static void *outlive_plugin(void *unused)
{
    plugin_work(unused);
    sem_post(&has_worked);
    sem_wait(&may_end);
    return unused;
}

static void loads_plugins(void)
{
    int at_start = open_descriptors();

    for (int i = 0; i < 3; i++) {
        void *plugin = dlopen(argument, RTLD_NOW);
        pthread_t thread;

        require(plugin && !sem_init(&has_worked, 0, 0) && !sem_init(&may_end, 0, 0));
        *(void **)&plugin_work = dlsym(plugin, "plugin_work");
        plugin_work(NULL);
        require(!pthread_create(&thread, NULL, outlive_plugin, NULL) && !sem_wait(&has_worked));
        require(!dlclose(plugin) && !dlopen(argument, RTLD_NOW | RTLD_NOLOAD));
        require(open_descriptors() == at_start);
        require(!sem_post(&may_end) && !pthread_join(thread, NULL));
    }
    if (fork() == 0) /* the plugin's fork handlers must be gone too */
        _exit(0);
    require(wait(NULL) > 0);
    job(NULL);
}

/* As a container's policy does. */
static void in_a_sandbox(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (strcmp(argument, "EPERM") ? ENOSYS : EPERM)),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {PMCI_LENGTH(steps), steps};

    require(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
            prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) == 0);
    plain();
}

static void *job_and_wait(void *barrier)
{
    job(NULL);
    pthread_barrier_wait(barrier);
    return NULL;
}

static void crowd(void)
{
    pthread_t threads[64];
    pthread_barrier_t barrier;

    require(!pthread_barrier_init(&barrier, NULL, PMCI_LENGTH(threads)));
    for (size_t i = 0; i < PMCI_LENGTH(threads); i++)
        require(!pthread_create(&threads[i], NULL, job_and_wait, &barrier));
    for (size_t i = 0; i < PMCI_LENGTH(threads); i++)
        require(!pthread_join(threads[i], NULL));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"nothing", nothing},
        {"plain", plain},
        {"in-locale", in_locale},
        {"moves-away", moves_away},
        {"forks", forks},
        {"starts-children", starts_children},
        {"execs", execs},
        {"exits-in-the-thick-of-it", exits_in_the_thick_of_it},
        {"calls-after-shutdown", calls_after_shutdown},
        {"exits-from-a-handler", exits_from_a_handler},
        {"loads-plugins", loads_plugins},
        {"in-a-sandbox", in_a_sandbox},
        {"crowd", crowd},
    };

    program = argv[0];
    argument = argv[argc - 1];
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof scenarios[0]; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
