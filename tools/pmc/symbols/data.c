/* Names data: a global by its symbol and declaration, and blocks by the calls that made them. */
#include "internal.h"

enum {
    MOST_CALLERS = 3
};

struct step {
    const char *function, *line;
};

struct steps {
    struct step *list; /* outermost first */
    size_t count;
};

static const char *take_item(const char **list)
{
    size_t length = strcspn(*list, "\n");
    const char *item = length ? interned(checked(strndup(*list, length))) : NULL;

    *list += length + 1;
    return item;
}

/* A function stands once, with its latest line, so that recursion does not split a datum. */
static void add_step(struct steps *steps, struct step step)
{
    size_t kept = 0;

    for (size_t i = 0; i < steps->count; i++) {
        if (text_order(steps->list[i].function, step.function) != 0)
            steps->list[kept++] = steps->list[i];
    }
    steps->count = kept;
    *APPEND(steps->list, steps->count) = step;
}

static void add_call(struct steps *steps, struct code call)
{
    struct location location = location_of(call);
    struct step last = {function_of(call, location), location.line};

    while (location.own.line && location.hosts[0]) {
        struct step host = {take_item(&location.hosts), take_item(&location.host_lines)};

        if (host.line != location.own.line && is_own_source(call.object, host.line))
            add_step(steps, host);
    }
    if (location.own.line)
        last = (struct step){location.own.function, location.own.line};
    if (!location.function)
        last.line = interned(text_of("+0x%llx", (unsigned long long)call.offset));
    add_step(steps, last);
}

/* Without its folder, so that an id is the same wherever the program is built. */
static const char *short_line(const char *line)
{
    return line ? basename(line) : "?";
}

static void take_callers(struct results *results, struct datum *datum, struct steps steps)
{
    size_t first = steps.count > MOST_CALLERS + 1 ? steps.count - MOST_CALLERS - 1 : 0;

    for (size_t i = first; i + 1 < steps.count; i++) {
        datum->callers = with_item(datum->callers, "", steps.list[i].function);
        datum->caller_lines = with_item(datum->caller_lines, "", steps.list[i].line);
        results_mark_source(results, steps.list[i].line, NULL);
    }
    for (size_t i = steps.count - 1; i-- > first;)
        datum->id = interned(text_of("%s from %s %s", datum->id, shortened(steps.list[i].function),
                                     short_line(steps.list[i].line)));
}

struct datum allocated_datum(struct results *results, const struct code *calls, size_t count,
                             bool is_mapped)
{
    struct datum datum = {.kind = is_mapped ? DATUM_MAPPED : DATUM_HEAP};
    struct steps steps = {0};
    struct own_place own;

    for (size_t i = 0; i < count; i++)
        add_call(&steps, calls[i]);
    if (steps.count == 0) {
        datum.id = datum.name = "(the runtime libraries)";
        return datum;
    }
    own = location_of(calls[count - 1]).own;
    results_mark_source(results, own.line, &own.built);
    datum.name = steps.list[steps.count - 1].function;
    datum.line = steps.list[steps.count - 1].line;
    datum.column = own.column;
    datum.object = file_name(calls[count - 1]);
    datum.id = interned(text_of("%s %s %s:%u", datum_kinds[datum.kind], shortened(datum.name),
                                short_line(datum.line), datum.column));
    take_callers(results, &datum, steps);
    free(steps.list);
    return datum;
}

static void index_variable(Dwarf_Die *variable, struct extents *variables)
{
    Dwarf_Attribute location;
    Dwarf_Attribute indexed;
    Dwarf_Addr address;
    Dwarf_Op *expression;
    size_t length;

    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &expression, &length) != 0 || length != 1)
        return;
    address = expression->number;
    if (expression->atom == DW_OP_addr ||
        (dwarf_getlocation_attr(&location, expression, &indexed) == 0 &&
         dwarf_formaddr(&indexed, &address) == 0))
        *APPEND(variables->list, variables->count) =
            (struct extent){address, address + 1, NULL, *variable};
}

static void index_variables_in(Dwarf_Die *scope, struct extents *variables)
{
    Dwarf_Die inner;

    for (int more = dwarf_child(scope, &inner); more == 0; more = dwarf_siblingof(&inner, &inner)) {
        int tag = dwarf_tag(&inner);

        if (tag == DW_TAG_variable)
            index_variable(&inner, variables);
        else if (tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)
            index_variables_in(&inner, variables);
    }
}

/* NULL if it is not known. */
static Dwarf_Die *variable_at(struct object *object, uint64_t address)
{
    struct extent *variable;
    Dwarf_Die whole;

    if (!object || !object->elf || is_in_system_folder(object->path))
        return NULL;
    for (Dwarf_Die *unit = NULL;
         !object->has_variables &&
         (unit = dwfl_module_nextcu(object->module, unit, &object->dwarf_bias));) {
        if (whole_unit(unit, &whole))
            index_variables_in(&whole, &object->variables);
    }
    if (!object->has_variables)
        sort_extents(&object->variables);
    object->has_variables = true;
    variable = extent_at(&object->variables, address + object->elf_bias - object->dwarf_bias);
    return variable ? &variable->function : NULL;
}

struct datum global_datum(struct results *results, struct code file, const char *symbol)
{
    Dwarf_Die *variable = variable_at(file.object, file.offset);
    struct datum datum = {.kind = DATUM_GLOBAL,
                          .name = readable_name(symbol),
                          .object = file_name(file),
                          .line = variable ? line_of_declaration(variable) : NULL};

    if (datum.line)
        results_mark_source(results, datum.line, &file.object->modified);
    datum.id = interned(
        text_of("global %s %s", datum.name, datum.line ? short_line(datum.line) : datum.object));
    return datum;
}
