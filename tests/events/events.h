/* What the tests of events share: a set on the fake kernel, and a mock sysfs. */
#ifndef EVENTS_H
#define EVENTS_H

#include "support/check.h"
#include "support/fake_kernel.h"

static struct pmc_counters set;

static inline void mock_machine(void)
{
    fake.active = true;
    enter_scratch_folder();
    fake_pmu_file("software", "type", "1\n");
    fake_file("/sys/devices/system/cpu/modalias", "");
}

static inline void mock_x86(unsigned vendor, unsigned family, unsigned model)
{
    fake_cpu(vendor, family, model);
    fake_pmu("cpu", PERF_TYPE_RAW, NULL);
}

static inline void open_set(const char *events)
{
    pmc_counters_close(&set);
    cr_assert_eq(pmc_counters_open(&set, events, 0), 0, "%s", pmc_counters_error(&set));
}

/* The nth of the open events, in the order of their descriptors. */
static inline const struct perf_event_attr *attr_at(int nth)
{
    static const struct perf_event_attr none = {.type = UINT32_MAX};

    for (int i = 0; i < fake.end; i++) {
        if (fake.events[i].open && nth-- == 0)
            return &fake.events[i].attr;
    }
    return &none;
}

static inline void expect_code(int nth, uint32_t type, uint64_t config)
{
    cr_expect(attr_at(nth)->type == type && attr_at(nth)->config == config,
              "%s: event %d is %u:%#llx, not %u:%#" PRIx64, set.events[0].name, nth,
              attr_at(nth)->type, attr_at(nth)->config, type, config);
}

static inline void expect_refusal(const char *events, int error, const char *part)
{
    pmc_counters_close(&set);
    cr_expect_eq(pmc_counters_open(&set, events, 0), -error, "%s: %s", events,
                 pmc_counters_error(&set));
    expect_contains(pmc_counters_error(&set), part);
}

static inline json_t *reported_event(size_t index)
{
    return json_array_get(json_object_get(report_json(), "events"), index);
}

static inline void work_in_region(uint64_t amount)
{
    PMC_SCOPE("work");
    fake_work(amount);
}

#endif
