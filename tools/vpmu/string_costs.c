/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * What a call of a string routine costs: the mean, over all alignments, of the instructions that
 * glibc's routine for x86-64's baseline runs on data of that length. The call has returned, so all
 * that is read here could be read. */
#include "vpmu.h"

#include "string_curves.h"

#include <pub_tool_libcbase.h>

enum {
    KNOTS = LENGTH(knots),
    LONG_MOVE = 128, /* beyond that, memmove() notices that nothing has to move */
    NO_MOVE = 15
};

/* Straight between two knots, and beyond the last two. */
static Long on(const Int curve[KNOTS], SizeT length)
{
    UInt next = 1;

    while (next < KNOTS - 1 && (SizeT)knots[next] < length)
        next++;
    return curve[next - 1] + (Long)(curve[next] - curve[next - 1]) *
                                 ((Long)length - knots[next - 1]) / (knots[next] - knots[next - 1]);
}

static Long beyond(const Int curve[KNOTS], SizeT length, SizeT base)
{
    return on(curve, length) - on(curve, base);
}

static SizeT equal_bytes(const HChar *a, const HChar *b, SizeT limit)
{
    SizeT count = 0;

    while (count < limit && a[count] == b[count])
        count++;
    return count;
}

static SizeT equal_letters(const HChar *a, const HChar *b, SizeT limit, Bool ignores_case)
{
    SizeT count = 0;

    while (count < limit && a[count] &&
           (a[count] == b[count] ||
            (ignores_case && VG_(tolower)(a[count]) == VG_(tolower)(b[count]))))
        count++;
    return count;
}

/* A short block is compared in a way of its own, wherever it differs. */
static Long cost_of_mismatch(const Int *if_long, const Int *if_equal, const HChar *a,
                             const HChar *b, SizeT size)
{
    const Long finding_the_byte = 8;

    return VG_MIN(on(if_long, equal_bytes(a, b, size)), on(if_equal, size) + finding_the_byte);
}

/* A limit of one byte has a way of its own. */
static Long cost_within_limit(const Int *if_it_ends, const Int *if_limited, SizeT equal,
                              SizeT limit)
{
    return equal < limit && limit > 1 ? on(if_it_ends, equal) : on(if_limited, limit);
}

static Long cost_of_comparison(enum routine routine, const HChar *a, const HChar *b, SizeT limit,
                               Bool differ)
{
    switch (routine) {
    case MEMCMP:
        return differ ? cost_of_mismatch(memcmp_differing, memcmp_equal, a, b, limit)
                      : on(memcmp_equal, limit);
    case MEMCMPEQ:
        return differ ? cost_of_mismatch(memcmpeq_differing, memcmpeq_equal, a, b, limit)
                      : on(memcmpeq_equal, limit);
    case STRCMP:
        return on(strcmp_equal, equal_letters(a, b, ~(SizeT)0, False));
    case STRCASECMP:
        return on(strcasecmp_equal, equal_letters(a, b, ~(SizeT)0, True));
    case STRNCMP:
        return cost_within_limit(strncmp_differing, strncmp_limited,
                                 equal_letters(a, b, limit, False), limit);
    default:
        return cost_within_limit(strncasecmp_differing, strncasecmp_limited,
                                 equal_letters(a, b, limit, True), limit);
    }
}

/* A set of one byte has a way of its own, and a larger one is first made into a table. */
static Long cost_of_span(const Int *with_one, const Int *with_two, SizeT length, const HChar *set)
{
    SizeT members = VG_(strlen)(set);

    return members < 2 ? on(with_one, length)
                       : on(with_two, length) + beyond(strcspn_set, members, 2);
}

/* Each block that has a match costs more than one that has none. */
static Long cost_of_strrchr(const HChar *text, HChar wanted)
{
    enum {
        BLOCK = 32
    };
    SizeT length = VG_(strlen)(text);
    SizeT blocks = 0;

    for (SizeT at = 0; at < length; at++) {
        if (text[at] == wanted) {
            blocks++;
            at |= BLOCK - 1;
        }
    }
    return on(strrchr_missing, length) +
           (on(strrchr_everywhere, length) - on(strrchr_missing, length)) * (Long)blocks /
               (Long)VG_MAX((length + BLOCK - 1) / BLOCK, 1);
}

static Long cost_of_search(enum routine routine, const UWord *arguments, UWord result)
{
    const HChar *text = (const HChar *)arguments[0];
    const HChar *set = (const HChar *)arguments[1];
    SizeT found = result - arguments[0];

    switch (routine) {
    case MEMCHR:
        return result ? on(memchr_found, found) : on(memchr_missing, arguments[2]);
    case RAWMEMCHR:
        return on(rawmemchr_found, found);
    case MEMRCHR:
        return result ? on(memrchr_found, arguments[2] - found - 1)
                      : on(memrchr_missing, arguments[2]);
    case STRLEN:
        return on(strlen_whole, result);
    case STRNLEN:
        return on(result < arguments[1] ? strnlen_whole : strnlen_limited, result);
    case STRCHR:
        return on(strchr_found, result ? found : VG_(strlen)(text));
    case STRCHRNUL:
        return on(strchrnul_found, found);
    case STRRCHR:
        return cost_of_strrchr(text, (HChar)arguments[1]);
    case STRSPN:
        return cost_of_span(strspn_one, strspn_two, result, set);
    case STRCSPN:
        return cost_of_span(strcspn_one, strcspn_two, result, set);
    default:
        return cost_of_span(strpbrk_one, strpbrk_two, result ? found : VG_(strlen)(text), set);
    }
}

static Long cost_of_copy(enum routine routine, const HChar *to, const HChar *from, SizeT limit)
{
    SizeT length = VG_(strnlen)(from, routine == STRCPY || routine == STRCAT ? ~(SizeT)0 : limit);
    SizeT before = routine == STRCAT || routine == STRNCAT ? VG_(strlen)(to) : 0;

    before -= VG_MIN(before, length);
    switch (routine) {
    case STRCPY:
        return on(strcpy_whole, length);
    case STRNCPY:
        return length == limit
                   ? on(strncpy_limited, length)
                   : on(strncpy_whole, length) + beyond(strncpy_padding, limit - length, 1);
    case STRCAT:
        return on(strcat_whole, length) + beyond(strcat_after, before, 0);
    default:
        return on(length == limit ? strncat_limited : strncat_whole, length) +
               beyond(strcat_after, before, 0);
    }
}

ULong cost_by_length(enum routine routine, const UWord *arguments, UWord result)
{
    const HChar *first = (const HChar *)arguments[0];
    const HChar *second = (const HChar *)arguments[1];

    switch (routine) {
    case MEMMOVE:
        return first == second && arguments[2] > LONG_MOVE ? NO_MOVE
                                                           : (ULong)on(memcpy_apart, arguments[2]);
    case MEMSET:
        return (ULong)on(memset_whole, arguments[2]);
    case MEMCMP:
    case MEMCMPEQ:
    case STRCMP ... STRNCASECMP:
        return (ULong)cost_of_comparison(routine, first, second, arguments[2], (Int)result != 0);
    case STRCPY ... STRNCAT:
        return (ULong)cost_of_copy(routine, first, second, arguments[2]);
    default:
        return (ULong)cost_of_search(routine, arguments, result);
    }
}
