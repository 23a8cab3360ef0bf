/* A sample's callers, from a copy of its stack and the call frame information that every ELF file
 * has for exceptions. So programs need no frame pointers. libdw's own unwinder wants the modules of
 * one process at a time; here a rule is looked up once, and serves every process. */
#include "internal.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <search.h>

/* perf and DWARF number these alike. x86-64 has no link register. */
static const struct registers {
    const char *architecture;
    unsigned counter, stack, frame, link;
} architectures[] = {{"x86_64", 8, 7, 6, 8}, {"aarch64", 32, 31, 29, 30}, {"riscv64", 0, 2, 8, 1}};

enum whereabouts {
    UNKNOWN,
    UNDEFINED,
    UNCHANGED,
    ON_STACK
};

struct saved {
    enum whereabouts where;
    uint64_t offset; /* from the caller's stack pointer */
};

/* How to get from a frame to its caller's. */
struct rule {
    uint64_t code_offset;
    bool is_known, starts_at_frame; /* or else at the stack pointer */
    uint64_t size;
    struct saved frame, link;
};

struct unwind_table {
    Elf *elf;
    Dwarf_CFI *information;
    void *rules; /* for tsearch() */
};

struct cursor {
    uint64_t counter, stack, frame, link;
    const char *copy;
    uint64_t copy_start, copy_size;
};

static const struct registers *registers(void)
{
    for (size_t i = 0; i < PMCI_LENGTH(architectures); i++) {
        if (strcmp(architectures[i].architecture, PMCI_ARCH_NAME) == 0)
            return &architectures[i];
    }
    return NULL;
}

uint64_t unwinding_registers(void)
{
    const struct registers *r = registers();

    return r ? 1ULL << r->counter | 1ULL << r->stack | 1ULL << r->frame | 1ULL << r->link : 0;
}

static struct unwind_table *table_of(struct image *image)
{
    const char *path = image->unwind_table ? NULL : image_file(image);
    int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    if (!image->unwind_table)
        image->unwind_table = NEW(struct unwind_table, 0);
    if (file >= 0 && elf_version(EV_CURRENT)) {
        image->unwind_table->elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
        image->unwind_table->information = dwarf_getcfi_elf(image->unwind_table->elf);
        elf_cntl(image->unwind_table->elf, ELF_C_FDDONE);
    }
    if (file >= 0)
        close(file);
    return image->unwind_table;
}

static struct saved saved_register(Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3];
    Dwarf_Op *steps;
    size_t count;

    if (dwarf_frame_register(frame, number, room, &steps, &count) != 0)
        return (struct saved){UNKNOWN, 0};
    if (count == 0)
        return (struct saved){steps ? UNDEFINED : UNCHANGED, 0};
    if (count > 2 || steps[0].atom != DW_OP_call_frame_cfa ||
        (count == 2 && steps[1].atom != DW_OP_plus_uconst))
        return (struct saved){UNKNOWN, 0};
    return (struct saved){ON_STACK, count == 2 ? steps[1].number : 0};
}

/* Code with no information, as from a JIT compiler, is taken to keep a frame pointer. */
static struct rule look_up(const struct unwind_table *table, uint64_t offset)
{
    struct rule rule = {offset, true, true, 16, {ON_STACK, -16ULL}, {ON_STACK, -8ULL}};
    Dwarf_Frame *frame;
    Dwarf_Op *start;
    size_t count;

    if (!table->information ||
        dwarf_cfi_addrframe(table->information, address_in_file(table->elf, offset), &frame) != 0)
        return rule;
    rule.is_known = dwarf_frame_cfa(frame, &start, &count) == 0 && count == 1 &&
                    start->atom == DW_OP_bregx &&
                    (start->number == registers()->stack || start->number == registers()->frame);
    if (rule.is_known) {
        rule.starts_at_frame = start->number == registers()->frame;
        rule.size = start->number2;
    }
    rule.frame = saved_register(frame, (int)registers()->frame);
    rule.link = saved_register(frame, dwarf_frame_info(frame, NULL, NULL, NULL));
    free(frame);
    return rule;
}

static int by_offset(const void *a, const void *b)
{
    return ORDER(((const struct rule *)a)->code_offset, ((const struct rule *)b)->code_offset);
}

static const struct rule *rule_at(struct spot spot)
{
    struct unwind_table *table = table_of(spot.image);
    struct rule rule = {.code_offset = spot.offset};
    struct rule **found = tfind(&rule, &table->rules, by_offset);

    if (found)
        return *found;
    rule = look_up(table, spot.offset);
    return kept_like(&rule, sizeof rule, &table->rules, by_offset);
}

static bool restore(const struct cursor *cursor, struct saved saved, uint64_t *value)
{
    uint64_t at = cursor->stack + saved.offset - cursor->copy_start;

    if (saved.where != ON_STACK)
        return saved.where != UNKNOWN;
    if (at >= cursor->copy_size || cursor->copy_size - at < sizeof *value)
        return false;
    memcpy(value, cursor->copy + at, sizeof *value);
    return true;
}

/* The counter then points into the call. Arm may keep a signature in an address's top bits. */
static bool step_out(struct cursor *cursor, const struct rule *rule)
{
    uint64_t stack = (rule->starts_at_frame ? cursor->frame : cursor->stack) + rule->size;

    if (!rule->is_known || stack < cursor->stack)
        return false;
    cursor->stack = stack;
    if (!restore(cursor, rule->link, &cursor->link))
        return false;
    if (!restore(cursor, rule->frame, &cursor->frame) && rule->frame.where == UNKNOWN)
        cursor->frame = 0; /* but an epilogue's is below the copy, and restored already */
    cursor->counter = (cursor->link & ((1ULL << 48) - 1)) - 1;
    cursor->link = 0;
    return true;
}

static uint64_t register_in(const uint64_t *values, unsigned number)
{
    return values[__builtin_popcountll(unwinding_registers() & ((1ULL << number) - 1))];
}

/* The words are the ABI, the registers, the room for the stack, the stack, and its true size. */
static struct cursor cursor_of(const uint64_t *words)
{
    const struct registers *r = registers();
    const uint64_t *room = words + 1 + __builtin_popcountll(unwinding_registers());

    return (struct cursor){.counter = register_in(words + 1, r->counter),
                           .stack = register_in(words + 1, r->stack),
                           .frame = register_in(words + 1, r->frame),
                           .link = register_in(words + 1, r->link),
                           .copy = (const char *)(room + 1),
                           .copy_start = register_in(words + 1, r->stack),
                           .copy_size = *room ? room[1 + *room / sizeof *room] : 0};
}

void unwind(pid_t process, const uint64_t *words, bool is_in_kernel, struct callers *out)
{
    struct cursor cursor;

    out->count = 0;
    out->is_cut = true;
    if (words[0] != PERF_SAMPLE_REGS_ABI_64)
        return;
    cursor = cursor_of(words);
    for (bool is_call = is_in_kernel; out->count < MOST_CALLERS; is_call = true) {
        bool is_mapped;
        struct spot spot = spot_at(process, cursor.counter, &is_mapped);
        const struct rule *rule = is_mapped ? rule_at(spot) : NULL;

        if (rule && is_call)
            out->calls[out->count++] = spot;
        out->is_cut = !rule || rule->link.where != UNDEFINED;
        if (!rule || !out->is_cut || !step_out(&cursor, rule))
            return;
    }
}
