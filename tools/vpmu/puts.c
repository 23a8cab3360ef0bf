/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Finds the writes to registers that nothing can see.
 *
 * To keep every load, Valgrind is made to write all registers back after each instruction. That
 * takes five stores for the flags and the instruction pointer alone. They need to be right only
 * where they are read, where the block may be left, and where an instruction may fault. */
#include "block.h"

#include <pub_tool_libcbase.h>

enum {
    POINTER = GUEST_REGISTER(RIP) / sizeof(ULong), /* after the integer registers and the flags */
    WORDS
};

struct scan {
    Bool *is_needless; /* by statement */
    Bool may_fault;    /* the instruction in hand */
    struct word {
        const IRExpr *seen;   /* what it held when it could last be seen; NULL if not known */
        const IRExpr *unseen; /* what was written since, or NULL */
        Int writer;           /* of that */
    } words[WORDS];
};

static void see(struct word *word)
{
    word->seen = word->unseen ? word->unseen : word->seen;
    word->unseen = NULL;
}

static void see_all(struct scan *scan)
{
    for (UInt i = 0; i < WORDS; i++)
        see(&scan->words[i]);
}

static void see_fault(struct scan *scan)
{
    see_all(scan);
    scan->may_fault = True;
}

/* NULL for a register that is not followed. */
static struct word *word_at(struct scan *scan, Int offset)
{
    SizeT index = (SizeT)offset / sizeof(ULong);

    return index < WORDS ? &scan->words[index] : NULL;
}

static Bool divides(const IRExpr *value)
{
    return value->tag == Iex_Binop && value->Iex.Binop.op >= Iop_DivModU64to32 &&
           value->Iex.Binop.op <= Iop_DivModS128to64;
}

static void follow_value(struct scan *scan, const IRExpr *value)
{
    if (value->tag == Iex_Load || divides(value))
        see_fault(scan);
    else if (value->tag == Iex_Get && word_at(scan, value->Iex.Get.offset))
        see(word_at(scan, value->Iex.Get.offset));
}

static void follow_put(struct scan *scan, const IRSB *in, Int index)
{
    const IRExpr *data = in->stmts[index]->Ist.Put.data;
    struct word *word = word_at(scan, in->stmts[index]->Ist.Put.offset);

    if (!word)
        return;
    if (typeOfIRExpr(in->tyenv, data) != Ity_I64) {
        *word = (struct word){0};
        return;
    }
    if (word->unseen)
        scan->is_needless[word->writer] = True;
    scan->is_needless[index] = word->seen && eqIRAtom(word->seen, data);
    word->unseen = scan->is_needless[index] ? NULL : data;
    word->writer = index;
    /* A load or a division whose result went nowhere would vanish, and its fault with it. */
    if (scan->may_fault && word != &scan->words[POINTER])
        see(word);
}

static void follow_statement(struct scan *scan, const IRSB *in, Int index)
{
    const IRStmt *statement = in->stmts[index];

    switch (statement->tag) {
    case Ist_IMark:
        scan->may_fault = False;
        if (decode(statement->Ist.IMark.addr).is_prefetch) /* its address is read from them */
            see_all(scan);
        break;
    case Ist_WrTmp:
        follow_value(scan, statement->Ist.WrTmp.data);
        break;
    case Ist_Put:
        follow_put(scan, in, index);
        break;
    case Ist_Exit: /* it writes the instruction pointer itself */
        for (UInt i = 0; i < POINTER; i++)
            see(&scan->words[i]);
        break;
    case Ist_Dirty: /* it may write any of them too */
        VG_(memset)(scan->words, 0, sizeof scan->words);
        scan->may_fault = True;
        break;
    default:
        see_fault(scan);
        break;
    }
}

const Bool *find_needless_puts(const IRSB *in, Int first)
{
    SizeT size = (SizeT)in->stmts_used * sizeof(Bool);
    struct scan scan = {.is_needless = VG_(memset)(LibVEX_Alloc(size), 0, size)};

    for (Int index = first; index < in->stmts_used; index++)
        follow_statement(&scan, in, index);
    if (scan.words[POINTER].unseen) /* and so does the end of the block */
        scan.is_needless[scan.words[POINTER].writer] = True;
    return scan.is_needless;
}
