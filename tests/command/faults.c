/* Exits with 0 if a load and a division both fault, with the registers of that moment, though the
 * next instructions overwrite those and all results. */
#define _GNU_SOURCE
#include <signal.h>
#include <stddef.h>
#include <ucontext.h>

enum {
    CARRY = 1
};

static volatile sig_atomic_t right;

/* RSI holds the address of the instruction, which is two bytes long. */
static void on_fault(int number, siginfo_t *information, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

    (void)number, (void)information;
    right += registers[REG_RIP] == registers[REG_RSI] && registers[REG_RBX] == 1 &&
             registers[REG_EFL] & CARRY;
    registers[REG_RIP] = registers[REG_RSI] + 2;
}

#define FAULT_AT(instruction)                                               \
    __asm__ volatile("lea 1f(%%rip), %%rsi; mov $1, %%ebx; cmp $2, %%ebx\n" \
                     "1: " instruction "\n"                                 \
                     "xor %%ebx, %%ebx; xor %%eax, %%eax; xor %%edx, %%edx" \
                     :                                                      \
                     : "c"(nothing)                                         \
                     : "rax", "rbx", "rdx", "rsi", "cc", "memory")

int main(void)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    volatile size_t nothing = 0;

    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGFPE, &action, NULL);
    FAULT_AT("mov (%%rcx), %%eax");
    FAULT_AT("div %%ecx");
    return right != 2;
}
