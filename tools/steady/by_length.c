/* Preloaded by a gate, to tell the simulator where libc's string routines are. The program still
 * runs those; tools/vpmu/strings.c says what is done about their counts. */
#include "routines.h"

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <valgrind.h>

enum {
    PAGE = 4096,
    TYPICAL_OFFSET = 32 /* half way through one of strstr()'s blocks */
};

struct counted {
    char *result;
    uint64_t instructions;
};

typedef char *search(const char *text, const char *part);

struct counted counted_strstr(const char *text, const char *part) __asm__("strstr");

static search *next_strstr(void)
{
    static search *next;

    if (!next)
        next = (search *)dlsym(RTLD_NEXT, "strstr");
    return next;
}

/* The simulator's counter 0. */
static uint64_t instructions_so_far(void)
{
    return __builtin_ia32_rdpmc(0);
}

/* From the first request on, nothing counts but instructions. */
static char *scratch_of(size_t size)
{
    return (char *)VALGRIND_DO_CLIENT_REQUEST_EXPR(0, REQUEST_SCRATCH, size, 0, 0, 0, 0);
}

/* What a search costs follows from no length. So it is made again, on copies that always lie at the
 * same place in their pages, and that is what counts. Its callers see only the first half of what
 * it returns. */
struct counted counted_strstr(const char *text, const char *part)
{
    search *real = next_strstr();
    char *found = real(text, part);
    char *scratch = scratch_of(0);
    size_t part_size = strlen(part) + 1;
    size_t length = found ? (size_t)(found - text) + part_size - 1 : strlen(text);
    size_t text_start = (part_size + PAGE) / PAGE * PAGE + TYPICAL_OFFSET;
    uint64_t start;

    scratch = scratch ? scratch_of(text_start + length + 1) : NULL;
    if (!scratch)
        return (struct counted){found, 0};
    memcpy(scratch, part, part_size);
    memcpy(scratch + text_start, text, length);
    scratch[text_start + length] = '\0';
    start = instructions_so_far();
    real(scratch + text_start, scratch);
    return (struct counted){found, instructions_so_far() - start};
}

static void charge(enum routine routine, void *address, void *neighbour)
{
    VALGRIND_DO_CLIENT_REQUEST_STMT(REQUEST_CHARGE, routine, address, neighbour, 0, 0);
}

/* A routine that another library has in libc's place, or another libc, counts as it runs. */
__attribute__((constructor)) static void introduce_routines(void)
{
    void *in_glibc = dlsym(RTLD_NEXT, "gnu_get_libc_version");

#define INTRODUCE(name, routine) charge(routine, dlsym(RTLD_NEXT, #name), in_glibc);
    STRING_ROUTINES(INTRODUCE)
    next_strstr();
    charge(SELF_COUNTED, (void *)counted_strstr, (void *)charge);
    dlerror(); /* an older glibc lacks some, and the program must not find that here */
}
