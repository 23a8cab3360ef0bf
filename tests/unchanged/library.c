/* A shared library or a plug-in, by the name that it is built with. */
#ifndef NAME
#define NAME in_library
#endif

void NAME(long turns);

void NAME(long turns)
{
    for (volatile long i = 0; i < turns; i++)
        continue;
}
