/* With BUFFERS, each number is copied to the heap; with SORTS, libc calls back into the program.
 * With TWICE, all is parsed again. */
#include <stdlib.h>

#define APART __attribute__((noinline))

static volatile long sink;

APART __attribute__((used)) static void release(char *buffer)
{
#line 400
    free(buffer);
}

APART static void parse_number(const char *text, size_t length)
{
#ifdef BUFFERS
#line 352
    char *volatile buffer = malloc(length);

    release(buffer);
#endif
    for (size_t i = 0; i < length; i++)
        sink = (unsigned char)text[i];
}

static int by_value(const void *a, const void *b)
{
#ifdef SORTS
#line 500
    sink = strtol("123456789", NULL, 10);
#endif
    return *(const int *)a - *(const int *)b;
}

APART static void parse(void)
{
    int values[100] = {0};

    for (int i = 0; i < 2000; i++)
        parse_number("12345678", 8 + (size_t)(sink == 0));
    qsort(values, 100, sizeof *values, by_value);
}

APART static void load(void)
{
    parse();
#ifdef TWICE
#line 600
    parse();
#endif
    sink = 0;
}

int main(void)
{
    load();
}
