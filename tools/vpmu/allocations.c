/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Counts calls of allocators, which are known by their names. One that another calls, as `new`
 * calls malloc(), is part of that allocation. */
#include "block.h"
#include "data.h"
#include "system.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>

enum {
    NONE = -1
};

static const struct allocator {
    const HChar *name;
    Int size, count; /* the numbers of these arguments */
    Bool can_free;   /* with a size of 0 */
} allocators[] = {
    {"malloc", 0, NONE, False},
    {"calloc", 1, 0, False},
    {"realloc", 1, NONE, True},
    {"reallocarray", 2, 1, True},
    {"memalign", 1, NONE, False},
    {"aligned_alloc", 1, NONE, False},
    {"posix_memalign", 2, NONE, False},
    {"valloc", 0, NONE, False},
    {"pvalloc", 0, NONE, False},
    /* new and new[], but for their placement forms */
    {"_Znwm", 0, NONE, False},
    {"_Znam", 0, NONE, False},
    {"_ZnwmRKSt9nothrow_t", 0, NONE, False},
    {"_ZnamRKSt9nothrow_t", 0, NONE, False},
    {"_ZnwmSt11align_val_t", 0, NONE, False},
    {"_ZnamSt11align_val_t", 0, NONE, False},
    {"_ZnwmSt11align_val_tRKSt9nothrow_t", 0, NONE, False},
    {"_ZnamSt11align_val_tRKSt9nothrow_t", 0, NONE, False},
    /* jemalloc's, tcmalloc's and mimalloc's own */
    {"mallocx", 0, NONE, False},
    {"rallocx", 1, NONE, False},
    {"tc_new", 0, NONE, False},
    {"tc_newarray", 0, NONE, False},
    {"mi_new", 0, NONE, False},
    {"mi_zalloc", 0, NONE, False},
    {"mi_malloc_small", 0, NONE, False},
    {"mi_malloc_aligned", 0, NONE, False},
    {"mi_zalloc_aligned", 0, NONE, False},
    {"mi_realloc_aligned", 1, NONE, False},
    {"mi_heap_malloc", 1, NONE, False},
    {"mi_heap_zalloc", 1, NONE, False},
    {"mi_heap_calloc", 2, 1, False},
};

struct found {
    struct found *next; /* the first two fields are the hash table's */
    UWord offset;
    const struct allocator *allocator;
};

static Bool knows_an_allocator;

static const struct allocator *allocator_named(const HChar *name)
{
    static const HChar *const prefixes[] = {"",    "__libc_", "je_", "_rjem_",
                                            "tc_", "mi_",     "rp",  "scalable_"};

    for (UInt i = 0; i < LENGTH(prefixes); i++) {
        SizeT length = VG_(strlen)(prefixes[i]);

        if (VG_(strncmp)(name, prefixes[i], length) != 0)
            continue;
        for (UInt j = 0; j < LENGTH(allocators); j++) {
            if (name[length] == allocators[j].name[0] &&
                VG_(strcmp)(name + length, allocators[j].name) == 0)
                return &allocators[j];
        }
    }
    return NULL;
}

static void note_function(const HChar *name, ULong offset, ULong size, void *entries)
{
    const struct allocator *allocator = allocator_named(name);
    struct found *found;

    (void)size;
    if (!allocator || VG_(HT_lookup)(entries, offset))
        return;
    found = VG_(malloc)("vpmu.allocator", sizeof *found);
    *found = (struct found){NULL, offset, allocator};
    VG_(HT_add_node)(entries, found);
    knows_an_allocator = True;
}

static const struct allocator *allocator_at(Addr address)
{
    ULong offset;
    struct object *object = object_at(address, &offset);
    const struct found *found;

    if (!object)
        return NULL;
    if (!object->allocators) {
        object->allocators = VG_(HT_construct)("vpmu.allocators");
        visit_functions(object->path, note_function, object->allocators);
    }
    found = VG_(HT_lookup)(object->allocators, offset);
    return found ? found->allocator : NULL;
}

Bool allocations_are_known(Addr code)
{
    allocator_at(code);
    return knows_an_allocator;
}

/* Called by translated code. */
static void allocator_starts(const struct allocator *allocator, const Addr *stack_pointer,
                             UWord first, UWord second, UWord third)
{
    const UWord arguments[] = {first, second, third};
    UWord size = arguments[allocator->size];
    Addr caller = *stack_pointer - 1;

    if (running_core->allocator_stack)
        return;
    running_core->allocator_stack = (Addr)stack_pointer;
    running_core->allocation.size = 0;
    if (allocator->count != NONE &&
        __builtin_mul_overflow(size, arguments[allocator->count], &size))
        return;
    if (allocator->can_free && size == 0 && first)
        return;
    running_core->allocation.size = size;
    running_core->allocation.result =
        profiles_data && VG_(strcmp)(allocator->name, "posix_memalign") == 0 ? first : 0;
    count_for_caller(PMCI_SIM_ALLOCATIONS, 1, caller);
    count_for_caller(PMCI_SIM_ALLOCATED_BYTES, size < 1ULL << 48 ? size : 0, caller);
    if (counts[PMCI_SIM_ALLOCATED_BYTES] >= WIDE_COUNT)
        handles_widen(running_core->thread);
}

void intercept_allocator_start(struct block *block, Addr start)
{
    const struct allocator *allocator = allocator_at(start);

    if (allocator)
        call_with_arguments(block, "allocator_starts", allocator_starts, address_of(allocator));
}

/* Called by translated code, which has yet to note the return. */
static void allocator_returns(Addr result)
{
    Addr elsewhere = running_core->allocation.result;

    if (elsewhere)
        result = (UInt)result == 0 && readable(elsewhere, sizeof result) ? *(Addr *)elsewhere : 0;
    if (result && running_core->allocation.size)
        data_add_block(result, running_core->allocation.size);
}

static void call_at_return(struct block *block, IRExpr *stack_at_start)
{
    IRExpr *after = apply(block, Iop_Add64, stack_at_start, number(sizeof(Addr)));
    IRExpr *returns = apply(block, Iop_CmpEQ64, after, get_register(block, GUEST_REGISTER(RSP)));
    IRExpr *result = get_register(block, GUEST_REGISTER(RAX));

    call(block, "allocator_returns", allocator_returns, mkIRExprVec_1(result))->guard = returns;
}

/* An exception leaves it with no return, so a call from further out ends it too. */
void intercept_allocator_end(struct block *block, Bool is_call)
{
    IRExpr *place = field_of_core(block, offsetof(struct core, allocator_stack));
    IRExpr *at_start = load(block, place);
    IRExpr *has_left = apply(block, is_call ? Iop_CmpLE64U : Iop_CmpLT64U, at_start,
                             get_register(block, GUEST_REGISTER(RSP)));

    if (profiles_data && !is_call)
        call_at_return(block, at_start);
    store(block, place, named(block, IRExpr_ITE(has_left, number(0), at_start)));
}
