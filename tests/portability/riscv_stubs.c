/* Under qemu-user, cycle and instret can be read, so the stubs for them can be run. */
#include <pmc_arch/arch.h>

int main(void)
{
    for (uint32_t index = 1; index <= 3; index += 2) {
        uint64_t before = pmci_arch_read_counter(pmci_arch_selector(index));

        pmci_arch_spin(100000);
        if (pmci_arch_read_counter(pmci_arch_selector(index)) <= before)
            return 1;
    }
    return 0;
}
