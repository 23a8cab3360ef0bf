// Regions that are named after their functions, and what every program has of the runner's section.
#include <pmc.h>

#ifdef __cplusplus
template <class Number> struct Box {
    static void fill()
    {
        PMC_SCOPE_FUNCTION();
    }
};
#endif

static void parse(void)
{
    PMC_SCOPE_FUNCTION();
#ifdef __cplusplus
    Box<int>::fill();
    Box<char>::fill();
#endif
}

int main(void)
{
    parse();
    printf("%zu\n", pmc_cache_size(PMC_L2));
    return 0;
}
