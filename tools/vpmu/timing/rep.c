/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * An instruction with a rep prefix has no plan. Valgrind runs its block once for each element, and
 * the core moves a line at a time. */
#include "timing.h"

static void add_rep_access(struct block *block, IRExpr *address, const IRExpr *data, Bool is_store)
{
    ULong size = (ULong)sizeofIRType(typeOfIRExpr(block->out->tyenv, data));
    IRExpr *offset = apply(block, Iop_And64, address, number((1 << LINE_BITS) - 1));
    IRExpr *starts_line = apply(block, Iop_CmpLT64U, offset, number(size));

    call(block, "pipeline_rep_line", pipeline_rep_line, mkIRExprVec_2(address, number(is_store)))
        ->guard = starts_line;
}

void rep_add_statement(struct block *block, const IRStmt *statement)
{
    if (statement->tag == Ist_Exit && statement->Ist.Exit.dst->Ico.U64 == block->next_address)
        call(block, "pipeline_rep_end", pipeline_rep_end, mkIRExprVec_1(number(block->address)))
            ->guard = statement->Ist.Exit.guard;
    else if (statement->tag == Ist_Store)
        add_rep_access(block, statement->Ist.Store.addr, statement->Ist.Store.data, True);
    else if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load)
        add_rep_access(block, statement->Ist.WrTmp.data->Iex.Load.addr, statement->Ist.WrTmp.data,
                       False);
}
