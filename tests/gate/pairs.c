/* What pmc's own gate measures: a region that holds nothing but pairs. */
#include <pmc.h>

int main(void)
{
    PMC_BEGIN("pairs");
    for (int i = 0; i < 10000; i++) {
        PMC_BEGIN("empty");
        PMC_END("empty");
    }
    PMC_END("pairs");
    return 0;
}
