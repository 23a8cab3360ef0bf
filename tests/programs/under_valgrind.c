/* The page invites rdpmc, which Valgrind cannot run. Succeeds if read() is used instead. */
#include "support/fake_kernel.h"

#include <pmc.h>

static void invite_rdpmc(struct fake_event *event)
{
    event->page->index = 1;
    event->page->pmc_width = 48;
    event->page->cap_bit0_is_deprecated = event->page->cap_user_rdpmc = 1;
}

int main(void)
{
    struct pmc_counters set;
    struct pmc_reading reading;

    fake.active = true;
    fake.pages = 1;
    fake.on_change = invite_rdpmc;
    return pmc_counters_open(&set, "cycles", 0) < 0 || pmc_counters_read(&set, &reading) < 0 ||
           fake.reads == 0;
}
