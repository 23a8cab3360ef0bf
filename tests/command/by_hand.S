/* A whole x86-64 program that can be counted by hand: 4,012 instructions, 1,000 branches,
 * 2,002 + 4,096 loads and 1 + 4,096 stores. With -DAVX512, it first runs an AVX-512 instruction. */
    .globl _start
    .balign 64
_start:
#ifdef AVX512
    vpaddd %zmm0, %zmm1, %zmm2
#endif
    lea from(%rip), %rsi
    lea to(%rip), %rdi
    mov $1000, %ecx
1:  mov (%rsi), %eax /* overwritten at once, but still a load */
    mov 8(%rsi), %eax
    dec %ecx
    jnz 1b
    cvtps2pd (%rsi), %xmm0 /* one load, which Valgrind splits */
    bts %eax, %edx /* none, though Valgrind uses the stack */
    lock cmpxchg %edx, (%rdi)
    rep movsb /* none */
    mov $4096, %ecx
    rep movsb
    mov $60, %eax
    xor %edi, %edi
    syscall

    .bss
    .balign 4096
from: .skip 4096
to: .skip 4096
    .section .note.GNU-stack, "", @progbits
