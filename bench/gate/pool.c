/* Four threads take tasks from a queue, under a lock: task-queue EXTRA_TURNS */
#include <pmc.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum {
    THREADS = 4,
    TASKS = 500,
    ROOM = 16
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_tasks = PTHREAD_COND_INITIALIZER;
static pthread_cond_t has_room = PTHREAD_COND_INITIALIZER;
static long given, taken, finished, extra_turns;

/* -1 when there are no more. */
static long take_task(void)
{
    long task;

    pthread_mutex_lock(&lock);
    while (taken == given && given < TASKS)
        pthread_cond_wait(&has_tasks, &lock);
    task = taken < given ? taken++ : -1;
    pthread_cond_signal(&has_room);
    pthread_mutex_unlock(&lock);
    return task;
}

static void *work(void *unused)
{
    PMC_SCOPE("worker");

    for (long task; (task = take_task()) >= 0;) {
        void *memory = malloc((size_t)(16 + task % 500));
        long turns = 200 + task * 37 % 3000 + (task == 0 ? extra_turns : 0);

        for (long i = 0; i < turns; i++)
            PMC_KEEP(i);
        PMC_KEEP(memory);
        free(memory);
        __atomic_add_fetch(&finished, 1, __ATOMIC_RELEASE);
    }
    return unused;
}

static void give_tasks(void)
{
    PMC_SCOPE("producer");

    while (given < TASKS) {
        pthread_mutex_lock(&lock);
        while (given - taken == ROOM)
            pthread_cond_wait(&has_room, &lock);
        given++;
        pthread_cond_broadcast(&has_tasks);
        pthread_mutex_unlock(&lock);
    }
    while (__atomic_load_n(&finished, __ATOMIC_ACQUIRE) < TASKS)
        sched_yield();
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];

    extra_turns = argc > 1 ? atol(argv[1]) : 0;
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    give_tasks();
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
