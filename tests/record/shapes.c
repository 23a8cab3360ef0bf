/* A program with no regions, for --functions. */
#define PMC_IMPLEMENTATION
#include <pmc.h>

static int point__new(int x)
{
    pmci_arch_spin(1000);
    return x;
}

static int line__new(int x)
{
    return point__new(x) + point__new(x + 1);
}

static int tree__new(int depth)
{
    return depth < 2 ? 1 : tree__new(depth - 1) + tree__new(depth - 2);
}

int never__new(void)
{
    return 0;
}

static void *draw(void *unused)
{
    for (int i = 0; i < 500; i++)
        PMC_KEEP(line__new(i));
    return unused;
}

int main(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, draw, NULL);
    draw(NULL);
    pthread_join(thread, NULL);
    PMC_KEEP(point__new(0) + tree__new(20));
    return 0;
}
