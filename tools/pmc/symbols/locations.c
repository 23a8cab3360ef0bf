/* The function and the line of an instruction in a file. */
#include "internal.h"

struct located {
    uint64_t offset;
    struct location location;
};

/* What the header inlines is its host's. */
static void follow_inlining(Dwarf_Die scope, Dwarf_Addr address, struct location *location)
{
    while (step_into_inlined(&scope, address)) {
        const char *name = name_of(&scope);

        if (name && !is_pmcs_name(name)) {
            location->hosts = with_item(location->hosts, "", location->function);
            location->host_lines = with_item(location->host_lines, "", line_of_call(&scope));
            location->function = name;
        }
    }
}

static struct location locate(const struct object *object, uint64_t offset)
{
    Dwarf_Addr address = address_in_file(object->elf, offset) + object->elf_bias;
    const struct extent *symbol = extent_at(&object->symbols, address);
    struct extent *function = extent_at(&object->functions, address - object->dwarf_bias);
    struct extent *unit = extent_at(&object->units, address - object->dwarf_bias);
    struct location location = {.hosts = "", .host_lines = ""};

    location.function = symbol ? readable_name(symbol->symbol) : NULL;
    if (function && (!symbol || !is_mangled(symbol->symbol)) && name_of(&function->function))
        location.function = name_of(&function->function);
    location.is_pmcs = location.function && is_pmcs_name(location.function);
    if (function && location.function) {
        follow_inlining(function->function, address - object->dwarf_bias, &location);
        location.line = line_at(&function->function, address - object->dwarf_bias);
    } else if (unit && location.function) {
        location.line = line_at(&unit->function, address - object->dwarf_bias);
    }
    return location;
}

const struct location *object_locate(struct object *object, uint64_t offset)
{
    bool is_new;
    struct located *located = item_with_key(&object->located, offset, sizeof *located, &is_new);

    if (is_new) {
        located->location = locate(object, offset);
        located->location.own = own_place_at(object, offset);
    }
    return &located->location;
}
