/* The dispatcher. Each architecture's header provides:
 *
 * PMCI_ARCH_NAME          as uname -m prints it
 * PMCI_ARCH_CONFIG1       the attr.config1 bits that ask for user-space reads
 * PMCI_ARCH_CLOCKSOURCE   the kernel's name for the clock behind pmci_arch_ticks()
 * PMCI_ARCH_TICKS_DIFFER  whether those ticks can differ from one CPU to the next
 * PMCI_ARCH_STALE_FAULTS  whether reading a counter that the event has left can fault
 * PMCI_ARCH_SPIN_LENGTH   instructions in one turn of pmci_arch_spin(); 0 if not known
 *
 * pmci_arch_can_read(index, mixed_cores)
 *     Whether the counter behind a page's nonzero index may be read. With mixed cores the thread
 *     can move to another kind of core just before the instruction, which must not fault there.
 * pmci_arch_selector(index)
 *     Turns such an index into what pmci_arch_read_counter() takes. Its cost is constant.
 * pmci_arch_read_counter(selector)
 *     The raw counter; bits above its width are junk. A compiler barrier, but no hardware one.
 * pmci_arch_read_first_counter(selector, is_sole)
 *     A fence and then the same, in one piece, so that the compiler can put nothing between.
 *     `is_sole` hints that the function reads only once and calls nothing.
 * pmci_arch_fence()
 *     Earlier instructions finish before later ones start. Stores may still be in flight.
 * pmci_arch_order_stores()
 *     Other CPUs see earlier stores before later ones.
 * pmci_arch_flush(address), pmci_arch_await_flushes()
 *     Take a line out of every cache, and wait until that is done; if PMCI_ARCH_CAN_FLUSH.
 * pmci_arch_ticks()
 *     The clock that a page's time fields convert.
 * pmci_arch_spin(turns)
 *     A loop of known length; turns > 0.
 * pmci_arch_ask_valgrind(request)
 *     Valgrind's answer to a client request of six words; 0 on a real CPU.
 */
#ifndef PMCI_ARCH_H
#define PMCI_ARCH_H

#if defined(__x86_64__) || defined(__i386__)
#include "x86.h"
#elif defined(__aarch64__) && defined(__LP64__)
#include "aarch64.h"
#elif defined(__riscv) && __riscv_xlen == 64
#include "riscv.h"
#else
#include "generic.h"
#endif

#ifndef PMCI_ARCH_CAN_FLUSH
#define PMCI_ARCH_CAN_FLUSH 0
#define pmci_arch_flush(address) ((void)(address))
#define pmci_arch_await_flushes() ((void)0)
#endif

#ifndef PMCI_ARCH_TICKS_DIFFER
#define PMCI_ARCH_TICKS_DIFFER 0
#endif

#ifndef PMCI_ARCH_STALE_FAULTS
#define PMCI_ARCH_STALE_FAULTS 0
#endif

/* Kernel constants that strict C modes hide, and that a few old architectures number differently.
 */
#if defined(__mips__)
#define PMCI_ARCH_MAP_ANONYMOUS 0x800
#elif defined(__alpha__) || defined(__hppa__)
#define PMCI_ARCH_MAP_ANONYMOUS 0x10
#else
#define PMCI_ARCH_MAP_ANONYMOUS 0x20
#endif

#if defined(__mips__) || defined(__alpha__) || defined(__sparc__)
#define PMCI_ARCH_SIG_BLOCK 1
#define PMCI_ARCH_SIG_UNBLOCK 2
#else
#define PMCI_ARCH_SIG_BLOCK 0
#define PMCI_ARCH_SIG_UNBLOCK 1
#endif

/* The kernel declares its flag words as bit-fields, which big-endian ABIs fill from the top. */
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define PMCI_FLAG_FIELD(n, width, value) ((uint64_t)(value) << (64 - (n) - (width)))
#else
#define PMCI_FLAG_FIELD(n, width, value) ((uint64_t)(value) << (n))
#endif
#define PMCI_FLAG_BIT(n) PMCI_FLAG_FIELD(n, 1, 1)

#endif
