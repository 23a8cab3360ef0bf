/* Other tools' names that pmc does not take, and the nearest of its own. Such a pair may count
 * slightly different things, or the name may have another code where libpfm knows it. */
#ifndef PMCI_EVENTS_HINTS_H
#define PMCI_EVENTS_HINTS_H

#include "parse_draft.h"

/* A line has pmc's name and then the others, each before a space. One text needs no relocations. */
static const char pmci_hints[] =
    "l1d-misses PAPI_L1_LDM PAPI_L1_TCM \n"
    "l1d-accesses PAPI_LST_INS PAPI_L1_TCA \n"
    "l2-misses PAPI_L2_DCM PAPI_L2_LDM \n"
    "l2-accesses PAPI_L2_DCA PAPI_L2_DCR PAPI_L2_TCR \n"
    "llc-misses PAPI_L3_DCM PAPI_L3_LDM \n"
    "llc-accesses PAPI_L3_DCA PAPI_L3_DCR PAPI_L3_TCR LLC_REFERENCES \n"
    "iTLB-load-misses PAPI_TLB_IM \n"
    "branches BRANCH_INSTRUCTIONS_RETIRED \n"
    "branch-misses MISPREDICTED_BRANCH_RETIRED \n"
#ifdef PMC_LIBPFM
    "loads PAPI_L1_DCR \n"
    "stores PAPI_L1_DCW \n"
    "l1i-accesses PAPI_L1_ICR \n"
    "L1-dcache-store-misses PAPI_L1_STM \n"
    "LLC-store-misses PAPI_L3_STM \n"
    "dtlb-misses PAPI_TLB_TL \n"
    "stalled-cycles-frontend PAPI_STL_ICY \n"
    "stalled-cycles-backend PAPI_RES_STL \n"
    "task-clock user_time system_time \n"
    /* Intel's, then AMD's, then Arm's. */
    "instructions inst_retired.any inst_retired.any_p RETIRED_INSTRUCTIONS ex_ret_instr "
    "inst_retired \n"
    "cycles cpu_clk_unhalted.thread cpu_clk_unhalted.thread_p cpu_clk_unhalted.core "
    "cpu_clk_unhalted.core_p CYCLES_NOT_IN_HALT ls_not_halted_cyc \n"
    "ref-cycles cpu_clk_unhalted.ref_tsc \n"
    "branches br_inst_retired.all_branches RETIRED_BRANCH_INSTRUCTIONS ex_ret_brn br_retired \n"
    "branch-misses br_misp_retired.all_branches RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED "
    "ex_ret_brn_misp br_mis_pred br_mis_pred_retired \n"
    "loads mem_inst_retired.all_loads mem_uops_retired.all_loads ld_retired ld_spec \n"
    "stores mem_inst_retired.all_stores mem_uops_retired.all_stores st_retired st_spec \n"
    "l1d-accesses l1d_cache \n"
    "l1d-misses l1d.replacement l1d_cache_refill \n"
    "l1i-accesses l1i_cache \n"
    "l1i-misses l1i_cache_refill \n"
    "l2-accesses l2_rqsts.references l2_request.all l2d_cache \n"
    "l2-misses l2_rqsts.miss l2_request.miss l2_cache_req_stat.ic_dc_miss_in_l2 l2d_cache_refill \n"
    "llc-accesses longest_lat_cache.reference LAST_LEVEL_CACHE_REFERENCES ll_cache_rd \n"
    "llc-misses longest_lat_cache.miss LAST_LEVEL_CACHE_MISSES ll_cache_miss_rd \n"
    "dtlb-misses dtlb_load_misses.walk_completed dtlb_walk \n"
#endif
    ;

/* Refuses the event if there is a hint for it, and returns whether there is. */
static int pmci_draft_hint(struct pmci_draft *draft, const char *typed)
{
    const char *line = pmci_hints;
    char nearest[PMCI_ENTRY_SIZE] = "";

    for (const char *space = line; (space = strchr(space, ' ')) != NULL; space++) {
        const char *rest = pmci_after_name(space + 1, typed);

        if (rest && rest == strchr(space + 1, ' ')) {
            pmci_append(nearest, sizeof nearest, line);
            nearest[strcspn(nearest, " ")] = '\0';
            pmci_draft_refuse(draft, "no event has this name here; pmc's nearest is ", nearest, "");
            return 1;
        }
        line = space[1] == '\n' ? space + 2 : line;
    }
    return 0;
}

#endif
