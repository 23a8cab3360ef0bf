/* perf's modifiers: the letters after an event's colon or last slash. */
#ifndef PMCI_EVENTS_MODIFIERS_H
#define PMCI_EVENTS_MODIFIERS_H

#include "event.h"

#define PMCI_HOST_FLAGS (PMCI_ATTR_EXCLUDE_HOST | PMCI_ATTR_EXCLUDE_GUEST)

/* Naming one of a `family` excludes the others. The rest set their flag. */
static const struct {
    char letter;
    uint64_t flag, family;
} pmci_modifiers[] = {
    {'u', PMCI_ATTR_EXCLUDE_USER, PMCI_LEVEL_FLAGS},
    {'k', PMCI_ATTR_EXCLUDE_KERNEL, PMCI_LEVEL_FLAGS},
    {'h', PMCI_ATTR_EXCLUDE_HYPERVISOR, PMCI_LEVEL_FLAGS},
    {'G', PMCI_ATTR_EXCLUDE_GUEST, PMCI_HOST_FLAGS},
    {'H', PMCI_ATTR_EXCLUDE_HOST, PMCI_HOST_FLAGS},
    {'I', PMCI_ATTR_EXCLUDE_IDLE, 0},
    {'D', PMCI_ATTR_PINNED, 0},
    {'e', PMCI_ATTR_EXCLUSIVE, 0},
};

/* `P` and `W` set no flag: the first is for sampling, and the second for a group. */
#define PMCI_MODIFIER_LETTERS "ukhGHIDepPWUK: "

/* Lays the letters over the flags that the event would have without. */
static uint64_t pmci_modifiers_apply(const char *letters, uint64_t flags)
{
    uint64_t families = 0;
    uint64_t named = 0;
    unsigned precision = 0;

    for (; *letters; letters++) {
        char letter = (char)(*letters == 'U' || *letters == 'K' ? pmci_lower(*letters) : *letters);

        precision += letter == 'p' && precision < 3;
        for (size_t i = 0; i < PMCI_LENGTH(pmci_modifiers); i++) {
            if (pmci_modifiers[i].letter == letter) {
                families |= pmci_modifiers[i].family;
                named |= pmci_modifiers[i].flag;
            }
        }
    }
    return (flags & ~families) | (families ^ named) | PMCI_ATTR_PRECISION(precision);
}

enum {
    PMCI_MODIFIERS_SIZE = 16
};

/* The letters that give these flags. Those for the host are left out where they are the default. */
static void pmci_modifiers_spell(uint64_t flags, char letters[PMCI_MODIFIERS_SIZE])
{
    for (size_t i = 0; i < PMCI_LENGTH(pmci_modifiers); i++) {
        uint64_t family = pmci_modifiers[i].family;

        if (family == PMCI_HOST_FLAGS && !(flags & PMCI_ATTR_EXCLUDE_HOST))
            continue;
        if (!(flags & pmci_modifiers[i].flag) == (family != 0))
            *letters++ = pmci_modifiers[i].letter;
    }
    for (unsigned level = 1; level <= 3; level++) {
        if ((flags & PMCI_ATTR_PRECISION(3)) >= PMCI_ATTR_PRECISION(level))
            *letters++ = 'p';
    }
    *letters = '\0';
}

#endif
