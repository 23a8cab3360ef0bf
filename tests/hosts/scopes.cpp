/* Scopes in C++. Built several times over, as files of one program and as plugins. */
#include <pmc.h>

#ifndef ENTRY
#define ENTRY run
#define NAME "run"
#endif

#ifdef SHIFTED
inline void earlier()
{
    PMC_SCOPE("earlier"); /* moves __COUNTER__ on */
}
#endif

inline void handle()
{
    {
        PMC_SCOPE("cheap");
    }
    {
        PMC_SCOPE("dear");
    }
}

template <int> void step()
{
    PMC_BEGIN("step");
    [] { PMC_SCOPE("lambda"); }();
    PMC_END("step");
}

extern "C" void ENTRY()
{
    PMC_SCOPE(NAME);
    handle();
    step<1>();
}
