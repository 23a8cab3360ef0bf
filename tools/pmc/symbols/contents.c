/* What a file defines, imports and has inlined. */
#include "internal.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

uint64_t offset_in_file(Elf *elf, uint64_t address)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return address - segment.p_vaddr + segment.p_offset;
    }
    return 0;
}

struct symbols object_symbols(const struct object *object)
{
    int count = object->elf ? dwfl_module_getsymtab(object->module) : 0;
    struct symbols symbols = {0};

    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(object->module, i, &symbol, &address, NULL, NULL, NULL);
        int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_NOTYPE;
        struct symbol *found;

        if (type != STT_FUNC && type != STT_GNU_IFUNC)
            continue;
        found = APPEND(symbols.list, symbols.count);
        *found = (struct symbol){.name = name, .kind = IMPORTED};
        if (symbol.st_shndx == SHN_UNDEF)
            continue;
        found->kind = type == STT_FUNC ? DEFINED : CHOSEN_AT_LOAD;
        found->start = offset_in_file(object->elf, address - object->elf_bias);
        found->end = found->start + symbol.st_size;
    }
    return symbols;
}

bool object_is_stripped(const struct object *object)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;

    while (object->elf && next_section(object->elf, &section, &header)) {
        if (header.sh_type == SHT_SYMTAB)
            return false;
    }
    return object->functions.count == 0;
}

bool object_is_elf(const struct object *object)
{
    return object->elf != NULL;
}

struct inlining {
    const char *host;
    void (*visit)(const char *symbol, void *context);
    void *context;
};

/* A part that gcc splits off a function is described as inlined in itself. */
static bool visit_name(Dwarf_Die *inlined, void *context)
{
    const struct inlining *inlining = context;
    const char *symbol = symbol_of(inlined);

    if (symbol && text_order(symbol, inlining->host) != 0)
        inlining->visit(symbol, inlining->context);
    return true;
}

void object_visit_inlined(struct object *object, void (*visit)(const char *symbol, void *context),
                          void *context)
{
    for (size_t i = 0; i < object->functions.count; i++) {
        Dwarf_Die *function = &object->functions.list[i].function;

        visit_inlined(function, visit_name,
                      &(struct inlining){symbol_of(function), visit, context});
    }
}

static const char *symbol_for_slot(Elf *elf, Elf_Scn *section, size_t table, uint64_t slot)
{
    Elf_Data *relocations = elf_getdata(section, NULL);
    Elf_Scn *symbols = elf_getscn(elf, table);
    GElf_Rela relocation;
    GElf_Shdr header;
    GElf_Sym symbol;

    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        if (relocation.r_offset == slot && GELF_R_SYM(relocation.r_info) &&
            gelf_getshdr(symbols, &header) &&
            gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol))
            return elf_strptr(elf, header.sh_link, symbol.st_name);
    }
    return NULL;
}

/* On x86-64, an entry of the PLT jumps through a slot that a relocation fills. */
static const char *symbol_behind_entry(Elf *elf, uint64_t offset)
{
    enum {
        ENTRY_SIZE = 12,
        JUMP_SIZE = 6
    };
    size_t size;
    const char *file = elf_rawfile(elf, &size);
    const char *jump = file && offset + ENTRY_SIZE <= size
                           ? memmem(file + offset, ENTRY_SIZE - 4, "\xff\x25", 2)
                           : NULL;
    const char *name = NULL;
    Elf_Scn *section = NULL;
    int32_t distance;
    GElf_Shdr header;
    uint64_t slot;

    if (!jump)
        return NULL;
    memcpy(&distance, jump + 2, sizeof distance);
    slot = address_in_file(elf, (uint64_t)(jump - file)) + JUMP_SIZE + (uint64_t)distance;
    while (!name && next_section(elf, &section, &header)) {
        if (header.sh_type == SHT_RELA)
            name = symbol_for_slot(elf, section, header.sh_link, slot);
    }
    return name;
}

const char *object_callee(const struct object *object, uint64_t offset)
{
    const struct extent *extent =
        extent_at(&object->symbols, address_in_file(object->elf, offset) + object->elf_bias);
    const char *symbol = extent ? extent->symbol : NULL;

    if (symbol && strcmp(symbol, LINKAGE_TABLE) == 0)
        symbol = symbol_behind_entry(object->elf, offset);
    return symbol ? short_name(symbol) : NULL;
}

/* On x86-64. A jump to a function is a tail call, unless it leads to a cold part. */
uint64_t target_of_call(const struct object *object, uint64_t offset)
{
    enum {
        CALL = 0xe8,
        JUMP = 0xe9,
        SHORT_JUMP = 0xeb,
        LONGEST = 5
    };
    size_t size;
    const unsigned char *file = (const unsigned char *)elf_rawfile(object->elf, &size);
    const struct extent *target;
    int32_t distance;
    uint64_t address;

    if (!file || offset + LONGEST > size)
        return 0;
    memcpy(&distance, file + offset + 1, sizeof distance);
    if (file[offset] == SHORT_JUMP)
        offset += 2 + (uint64_t)(int8_t)file[offset + 1];
    else if (file[offset] == CALL || file[offset] == JUMP)
        offset += LONGEST + (uint64_t)distance;
    else
        return 0;
    address = address_in_file(object->elf, offset) + object->elf_bias;
    target = extent_at(&object->symbols, address);
    return target && target->start == address && !strstr(target->symbol, ".cold") ? offset : 0;
}

bool file_holds(const char *path, const char *text)
{
    int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    struct stat status = {0};
    void *content = file >= 0 && fstat(file, &status) == 0
                        ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                        : MAP_FAILED;
    bool holds =
        content != MAP_FAILED && memmem(content, (size_t)status.st_size, text, strlen(text));

    if (content != MAP_FAILED)
        munmap(content, (size_t)status.st_size);
    if (file >= 0)
        close(file);
    return holds;
}
