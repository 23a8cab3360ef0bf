/* Ten requests pass through a pipeline, with a thread for each stage. A request begins on the first
 * thread and ends on the last, and counts its 5,000 turns of the loop, but no waiting.
 *
 *     cc -O2 -DPMC_IMPLEMENTATION pool.c && pmc run -- ./a.out
 */
#include <pmc.h>
#include <pthread.h>
#include <semaphore.h>

enum {
    REQUESTS = 10,
    STAGES = 5,
    TURNS = 1000
};

static struct pmc_task requests[REQUESTS];

static struct stage {
    pthread_t thread;
    sem_t waiting;
} stages[STAGES];

static void handle(struct pmc_task *request, int is_first, int is_last)
{
    pmc_task_resume(request);
    if (is_first)
        PMC_BEGIN("request");
    for (int i = 0; i < TURNS; i++)
        PMC_KEEP(i);
    if (is_last)
        PMC_END("request");
    pmc_task_suspend(request);
}

static void *run_stage(void *argument)
{
    struct stage *stage = argument;
    int is_last = stage == &stages[STAGES - 1];

    for (int i = 0; i < REQUESTS; i++) {
        sem_wait(&stage->waiting);
        handle(&requests[i], stage == stages, is_last);
        if (!is_last)
            sem_post(&stage[1].waiting);
    }
    return NULL;
}

int main(void)
{
    for (int i = STAGES; i-- > 0;) {
        sem_init(&stages[i].waiting, 0, i == 0 ? REQUESTS : 0);
        pthread_create(&stages[i].thread, NULL, run_stage, &stages[i]);
    }
    for (int i = 0; i < STAGES; i++)
        pthread_join(stages[i].thread, NULL);
}
