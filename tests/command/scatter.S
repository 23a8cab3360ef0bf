/* A whole x86-64 program. It loads 20,000 times from 256 lines in an order that
 * tests/command/simulator.c repeats, and then from one more line, which it has prefetched. */
    .globl _start
_start:
    lea lines(%rip), %rsi
    mov $20000, %ecx
    mov $1, %ebx
1:  imul $69069, %ebx
    inc %ebx
    mov %ebx, %eax
    shr $24, %eax
    shl $6, %eax
    mov (%rsi, %rax), %eax
    dec %ecx
    jnz 1b
    lea 256 * 64(%rsi), %rax
    prefetcht0 (%rax)
    mov $60, %eax /* only the prefetch needs what was in it */
    mov 256 * 64(%rsi), %edi
    syscall

    .bss
    .balign 4096
lines: .skip 257 * 64
    .section .note.GNU-stack, "", @progbits
