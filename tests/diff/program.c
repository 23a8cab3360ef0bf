/* The tests build this as it is, and after an edit. */
#include <pmc.h>

static volatile long sink;

__attribute__((noinline)) static void edited(void)
{
    for (int i = 0; i < 3000; i++)
        sink = i;
    /* the edit goes here */
    for (int i = 0; i < 50000; i++)
        sink = -i;
}

__attribute__((noinline)) static void shifted(void)
{
    for (int i = 0; i < 400000; i++)
        sink = i;
}

int main(void)
{
    PMC_BEGIN("changed");
    edited();
    PMC_END("changed");
    PMC_BEGIN("same");
    shifted();
    PMC_END("same");
}
