/* A program whose changes a gate could miss: shapes MODE. Macros make its other builds. */
#define _GNU_SOURCE
#include "../support/internals.h"

#include <dlfcn.h>
#include <sys/wait.h>

#ifndef CALLS
#define CALLS 100
#endif
#ifndef TURNS
#define TURNS 2000
#endif
#ifndef OUTSIDE_TURNS
#define OUTSIDE_TURNS 1000
#endif
#ifndef STRIDE
#define STRIDE 1
#endif

enum {
    PAGE = 4096,
    NOBODY = 65534
};

static __attribute__((noinline)) void *helper(void *unused)
{
    pmci_arch_spin(OUTSIDE_TURNS);
    return unused;
}

static void work(void)
{
    static volatile char memory[CALLS * PAGE];

    for (size_t call = 0; call < CALLS; call++) {
        PMC_SCOPE("work");
        pmci_arch_spin(TURNS);
        for (size_t i = 0; i < 16; i++)
            memory[(call * 16 + i) * STRIDE] = 1;
    }
}

static void read_all(int file)
{
    PMC_SCOPE("read");

    for (char byte; read(file, &byte, 1) == 1;)
        pmci_arch_spin(TURNS);
}

/* Only the first run finds no file. */
static void fill_cache(void)
{
    PMC_SCOPE("cache");

    if (open("cache", O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0)
        pmci_arch_spin(100UL * TURNS);
    pmci_arch_spin(1000);
}

static void use_up_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
    while (open("/dev/null", O_RDONLY) >= 0)
        continue;
}

/* The child can share no figures. Whether it can write its report depends on how it ends. */
static int work_in_hampered_child(const char *mode)
{
    int status;

    work();
    if (fork() != 0)
        return wait(&status) < 0 || status != 0;
    if (strcmp(mode, "drops-root") != 0)
        use_up_descriptors();
    else if (setuid(NOBODY) != 0)
        return 1;
    work();
    for (int file = 3; file < 64 && strncmp(mode, "recovers", 8) == 0; file++)
        close(file);
    if (strcmp(mode, "recovers-and-quits") == 0)
        _exit(0);
    return 0;
}

static int call_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*function)(void) = library ? (void (*)(void))dlsym(library, "work") : NULL;
    PMC_SCOPE("library");

    if (function)
        function();
    return !function;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    pthread_t thread;

    if (strcmp(mode, "child") == 0)
        return work_in_hampered_child(argv[2]);
    if (strcmp(mode, "library") == 0)
        return call_library(argv[2]);
    if (strcmp(mode, "read") == 0)
        read_all(argc > 2 ? open(argv[2], O_RDONLY) : STDIN_FILENO);
    if (strcmp(mode, "read-3") == 0)
        read_all(3);
    if (strcmp(mode, "cache") == 0)
        fill_cache();
    work();
    pthread_create(&thread, NULL, helper, NULL);
    return pthread_join(thread, NULL);
}
