/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Walks the functions that an ELF file names. Valgrind's own reader is turned off; see main.c. */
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

static void visit_table(struct image image, const Elf64_Shdr *sections, UInt count,
                        const Elf64_Shdr *table, function_visitor *visit, void *context)
{
    ULong length = table->sh_size / sizeof(Elf64_Sym);
    const Elf64_Sym *symbols = items_at(image, table->sh_offset, length, sizeof *symbols);
    const Elf64_Shdr *strings = &sections[table->sh_link < count ? table->sh_link : 0];
    const HChar *names = items_at(image, strings->sh_offset, strings->sh_size, 1);

    if (!symbols || !names || strings->sh_size == 0 || names[strings->sh_size - 1])
        return;
    for (const Elf64_Sym *symbol = symbols; symbol < symbols + length; symbol++) {
        const Elf64_Shdr *code = &sections[symbol->st_shndx < count ? symbol->st_shndx : 0];

        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && code != sections &&
            symbol->st_name < strings->sh_size)
            visit(names + symbol->st_name, symbol->st_value - code->sh_addr + code->sh_offset,
                  context);
    }
}

static void visit_image(struct image image, function_visitor *visit, void *context)
{
    const Elf64_Ehdr *header = items_at(image, 0, 1, sizeof *header);
    const Elf64_Shdr *sections;

    if (!header || VG_(memcmp)(header->e_ident, ELFMAG, SELFMAG) != 0)
        return;
    sections = items_at(image, header->e_shoff, header->e_shnum, sizeof *sections);
    for (UInt i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM)
            visit_table(image, sections, header->e_shnum, &sections[i], visit, context);
    }
}

void visit_functions(const HChar *path, function_visitor *visit, void *context)
{
    Int file = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    struct vg_stat status;
    SysRes mapping;

    if (file < 0)
        return;
    if (VG_(fstat)(file, &status) == 0 && status.size > 0) {
        mapping =
            VG_(am_shared_mmap_file_float_valgrind)((SizeT)status.size, VKI_PROT_READ, file, 0);
        if (!sr_isError(mapping)) {
            visit_image((struct image){(const UChar *)sr_Res(mapping), (SizeT)status.size}, visit,
                        context);
            VG_(am_munmap_valgrind)(sr_Res(mapping), VG_PGROUNDUP((SizeT)status.size));
        }
    }
    VG_(close)(file);
}
