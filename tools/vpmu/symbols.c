/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Walks the functions and globals that an ELF file names. Valgrind's own reader is turned off; see
 * main.c. */
#include "vpmu.h"

#include <elf.h>
#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_vki.h>

struct image {
    const UChar *start;
    SizeT size;
};

/* NULL unless the file holds them all. */
static const void *items_at(struct image image, ULong offset, ULong count, SizeT size)
{
    return offset <= image.size && count <= (image.size - offset) / size ? image.start + offset
                                                                         : NULL;
}

/* Its start is NULL if the file cannot be read. */
static struct image image_of(const HChar *path)
{
    Int file = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    struct image image = {0};
    struct vg_stat status;
    SysRes mapping;

    if (file < 0)
        return image;
    if (VG_(fstat)(file, &status) == 0 && status.size > 0) {
        mapping =
            VG_(am_shared_mmap_file_float_valgrind)((SizeT)status.size, VKI_PROT_READ, file, 0);
        if (!sr_isError(mapping))
            image = (struct image){(const UChar *)sr_Res(mapping), (SizeT)status.size};
    }
    VG_(close)(file);
    return image;
}

static void image_close(struct image image)
{
    if (image.start)
        VG_(am_munmap_valgrind)((Addr)image.start, VG_PGROUNDUP(image.size));
}

/* NULL unless it is an ELF file. */
static const Elf64_Ehdr *header_of(struct image image)
{
    const Elf64_Ehdr *header = items_at(image, 0, 1, sizeof *header);

    return header && VG_(memcmp)(header->e_ident, ELFMAG, SELFMAG) == 0 ? header : NULL;
}

struct walk {
    UInt type;
    symbol_visitor *visit;
    void *context;
};

static void visit_table(struct image image, const Elf64_Shdr *sections, UInt count,
                        const Elf64_Shdr *table, struct walk walk)
{
    ULong length = table->sh_size / sizeof(Elf64_Sym);
    const Elf64_Sym *symbols = items_at(image, table->sh_offset, length, sizeof *symbols);
    const Elf64_Shdr *strings = &sections[table->sh_link < count ? table->sh_link : 0];
    const HChar *names = items_at(image, strings->sh_offset, strings->sh_size, 1);

    if (!symbols || !names || strings->sh_size == 0 || names[strings->sh_size - 1])
        return;
    for (const Elf64_Sym *symbol = symbols; symbol < symbols + length; symbol++) {
        const Elf64_Shdr *home = &sections[symbol->st_shndx < count ? symbol->st_shndx : 0];
        ULong shift = walk.type == STT_FUNC ? home->sh_offset - home->sh_addr : 0;

        if (ELF64_ST_TYPE(symbol->st_info) == walk.type && home->sh_flags & SHF_ALLOC &&
            symbol->st_name < strings->sh_size)
            walk.visit(names + symbol->st_name, symbol->st_value + shift, symbol->st_size,
                       walk.context);
    }
}

static void visit_symbols(const HChar *path, struct walk walk)
{
    struct image image = image_of(path);
    const Elf64_Ehdr *header = header_of(image);
    const Elf64_Shdr *sections =
        header ? items_at(image, header->e_shoff, header->e_shnum, sizeof *sections) : NULL;

    for (UInt i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM)
            visit_table(image, sections, header->e_shnum, &sections[i], walk);
    }
    image_close(image);
}

void visit_functions(const HChar *path, symbol_visitor *visit, void *context)
{
    visit_symbols(path, (struct walk){STT_FUNC, visit, context});
}

void visit_globals(const HChar *path, symbol_visitor *visit, void *context)
{
    visit_symbols(path, (struct walk){STT_OBJECT, visit, context});
}

ULong address_in_file(const HChar *path, ULong offset)
{
    struct image image = image_of(path);
    const Elf64_Ehdr *header = header_of(image);
    const Elf64_Phdr *segments =
        header ? items_at(image, header->e_phoff, header->e_phnum, sizeof *segments) : NULL;
    ULong address = offset;

    for (UInt i = 0; segments && i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_LOAD && offset - segments[i].p_offset < segments[i].p_filesz)
            address = offset - segments[i].p_offset + segments[i].p_vaddr;
    }
    image_close(image);
    return address;
}
