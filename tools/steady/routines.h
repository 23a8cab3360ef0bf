/* What the library that a gate preloads tells the simulator. The two are installed together. */
#ifndef ROUTINES_H
#define ROUTINES_H

/* libc's routines that are charged by length, and the kind of each. */
#define STRING_ROUTINES(ROW)      \
    ROW(memmove, MEMMOVE)         \
    ROW(memcpy, MEMMOVE)          \
    ROW(mempcpy, MEMMOVE)         \
    ROW(__memmove_chk, MEMMOVE)   \
    ROW(__memcpy_chk, MEMMOVE)    \
    ROW(__mempcpy_chk, MEMMOVE)   \
    ROW(memset, MEMSET)           \
    ROW(__memset_chk, MEMSET)     \
    ROW(memcmp, MEMCMP)           \
    ROW(__memcmpeq, MEMCMPEQ)     \
    ROW(memchr, MEMCHR)           \
    ROW(rawmemchr, RAWMEMCHR)     \
    ROW(memrchr, MEMRCHR)         \
    ROW(strlen, STRLEN)           \
    ROW(strnlen, STRNLEN)         \
    ROW(strchr, STRCHR)           \
    ROW(strchrnul, STRCHRNUL)     \
    ROW(strcmp, STRCMP)           \
    ROW(strncmp, STRNCMP)         \
    ROW(strcasecmp, STRCASECMP)   \
    ROW(strncasecmp, STRNCASECMP) \
    ROW(strcpy, STRCPY)           \
    ROW(stpcpy, STRCPY)           \
    ROW(strncpy, STRNCPY)         \
    ROW(stpncpy, STRNCPY)         \
    ROW(strcat, STRCAT)           \
    ROW(strncat, STRNCAT)         \
    ROW(strrchr, STRRCHR)         \
    ROW(strspn, STRSPN)           \
    ROW(strcspn, STRCSPN)         \
    ROW(strpbrk, STRPBRK)

enum routine {
    NO_ROUTINE,
    MEMMOVE,
    MEMSET,
    MEMCMP,
    MEMCMPEQ,
    MEMCHR,
    RAWMEMCHR,
    MEMRCHR,
    STRLEN,
    STRNLEN,
    STRCHR,
    STRCHRNUL,
    STRRCHR,
    STRCMP,
    STRNCMP,
    STRCASECMP,
    STRNCASECMP,
    STRCPY,
    STRNCPY,
    STRCAT,
    STRNCAT,
    STRSPN,
    STRCSPN,
    STRPBRK,
    SELF_COUNTED /* it returns its cost beside its result */
};

/* Client requests, after those of pmc_impl/sys/protocol.h. */
enum {
    /* (routine, address, another address): it is taken only if the two are in one mapping */
    REQUEST_CHARGE = 'P' << 24 | 'M' << 16 | 0x100,
    /* (size) -> that much memory, aligned to a page. Until the routine that is being charged
     * returns, the thread's accesses and branches do not count. */
    REQUEST_SCRATCH
};

#endif
