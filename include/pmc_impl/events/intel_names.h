/* Intel's names for the usual memory events of Alder Lake and later CPUs, which many a libpfm is
 * too old for. */
#ifndef PMCI_EVENTS_INTEL_NAMES_H
#define PMCI_EVENTS_INTEL_NAMES_H

#include "cpu_table.h"
#include "parse_draft.h"

enum {
    PMCI_GOLDEN_TO_LION = PMCI_GOLDEN_COVE | PMCI_LION_COVE,
    PMCI_COVES = PMCI_GOLDEN_TO_LION | PMCI_COYOTE_COVE,
    PMCI_LATER_MONTS = PMCI_CRESTMONT | PMCI_SKYMONT | PMCI_DARKMONT
};

/* The command hands a program one code, so no name may stand for both P-cores and E-cores. */
static const struct pmci_intel_name {
    const char *name;
    unsigned cores, config;
} pmci_intel_names[] = {
    {"mem_load_retired.l1_miss", PMCI_GOLDEN_TO_LION, 0x08d1},
    {"mem_load_retired.l2_hit", PMCI_GOLDEN_TO_LION, 0x02d1},
    {"mem_load_retired.l2_miss", PMCI_GOLDEN_TO_LION, 0x10d1},
    {"mem_load_retired.l3_hit", PMCI_GOLDEN_TO_LION, 0x04d1},
    {"mem_load_retired.l3_miss", PMCI_GOLDEN_TO_LION, 0x20d1},
    {"mem_load_retired.fb_hit", PMCI_GOLDEN_TO_LION, 0x40d1},
    {"mem_load_retired.l1_hit", PMCI_GOLDEN_COVE, 0x01d1},
    {"mem_load_l3_miss_retired.local_dram", PMCI_GOLDEN_COVE, 0x01d3},
    {"mem_load_l3_hit_retired.xsnp_miss", PMCI_GOLDEN_COVE, 0x01d2},
    {"mem_load_l3_hit_retired.xsnp_no_fwd", PMCI_GOLDEN_COVE, 0x02d2},
    {"mem_load_l3_hit_retired.xsnp_fwd", PMCI_GOLDEN_COVE, 0x04d2},
    {"mem_load_l3_hit_retired.xsnp_none", PMCI_GOLDEN_COVE, 0x08d2},
    {"mem_inst_retired.all_loads", PMCI_COVES, 0x81d0},
    {"mem_inst_retired.all_stores", PMCI_COVES, 0x82d0},
    {"mem_inst_retired.stlb_miss_loads", PMCI_COVES, 0x11d0},
    {"mem_inst_retired.stlb_miss_stores", PMCI_COVES, 0x12d0},
    {"mem_inst_retired.lock_loads", PMCI_COVES, 0x21d0},
    {"mem_inst_retired.split_loads", PMCI_COVES, 0x41d0},
    {"mem_inst_retired.split_stores", PMCI_COVES, 0x42d0},
    {"l2_rqsts.references", PMCI_COVES, 0xff24},
    {"l2_rqsts.miss", PMCI_COVES, 0x3f24},
    {"l2_rqsts.all_demand_data_rd", PMCI_GOLDEN_COVE, 0xe124},
    {"l2_rqsts.demand_data_rd_hit", PMCI_GOLDEN_COVE, 0xc124},
    {"l2_rqsts.demand_data_rd_miss", PMCI_GOLDEN_COVE, 0x2124},
    {"l2_rqsts.all_demand_miss", PMCI_GOLDEN_COVE, 0x2724},
    {"l2_rqsts.all_rfo", PMCI_GOLDEN_COVE, 0xe224},
    {"l2_rqsts.rfo_miss", PMCI_GOLDEN_COVE, 0x2224},
    {"l2_rqsts.all_code_rd", PMCI_GOLDEN_COVE, 0xe424},
    {"l2_rqsts.code_rd_miss", PMCI_GOLDEN_COVE, 0x2424},
    {"l2_lines_in.all", PMCI_GOLDEN_COVE, 0x1f25},
    {"l1d.replacement", PMCI_GOLDEN_COVE, 0x0151},
    {"l1d_pend_miss.pending", PMCI_GOLDEN_COVE, 0x0148},
    {"l1d_pend_miss.fb_full", PMCI_GOLDEN_COVE, 0x0248},
    {"cycle_activity.stalls_total", PMCI_GOLDEN_COVE, 0x040004a3},
    {"cycle_activity.stalls_l1d_miss", PMCI_GOLDEN_COVE, 0x0c000ca3},
    {"cycle_activity.stalls_l2_miss", PMCI_GOLDEN_COVE, 0x050005a3},
    {"cycle_activity.stalls_l3_miss", PMCI_GOLDEN_COVE, 0x060006a3},
    {"mem_uops_retired.all_loads", PMCI_E_CORES, 0x81d0},
    {"mem_uops_retired.all_stores", PMCI_E_CORES, 0x82d0},
    {"mem_uops_retired.stlb_miss_loads", PMCI_E_CORES, 0x11d0},
    {"mem_load_uops_retired.l1_miss", PMCI_GRACEMONT, 0x08d1},
    {"mem_load_uops_retired.l2_miss", PMCI_GRACEMONT, 0x10d1},
    {"mem_load_uops_retired.l3_hit", PMCI_GRACEMONT, 0x04d1},
    {"mem_load_uops_retired.dram_hit", PMCI_GRACEMONT, 0x80d1},
    {"mem_load_uops_retired.l1_miss", PMCI_LATER_MONTS, 0x40d1},
    {"mem_load_uops_retired.l2_miss", PMCI_LATER_MONTS, 0x80d1},
    {"mem_load_uops_retired.l2_hit", PMCI_GRACEMONT | PMCI_LATER_MONTS, 0x02d1},
};

/* Returns whether a kind of core has the name. An event that is on a kind already stays there. */
static int pmci_intel_resolve(struct pmci_draft *draft, const char *name)
{
    const struct pmci_cores *cores = draft->cores;
    unsigned kinds = draft->event->kinds;

    PMCI_EACH_KIND(kind, kinds ? kinds : (1U << pmci_max(cores->count, 1)) - 1) {
        for (size_t i = 0; i < PMCI_LENGTH(pmci_intel_names); i++) {
            const struct pmci_intel_name *row = &pmci_intel_names[i];
            struct pmci_code *code;

            if (!(row->cores & pmci_core_of(cores, kind)) || !pmci_same_name(name, row->name))
                continue;
            code = pmci_draft_place(draft, cores->count ? cores->kinds[kind].type
                                                        : (uint32_t)PMCI_TYPE_RAW);
            code->config[0] = row->config;
            code->meaning = "Intel's event of this name";
            draft->event->traits |= PMCI_LABELLED;
            return 1;
        }
    }
    return 0;
}

#endif
