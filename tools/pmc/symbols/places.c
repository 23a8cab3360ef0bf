/* Turns an instruction into a region's place, in as much detail as is wanted. */
#include "internal.h"

#include <inttypes.h>

struct location location_of(struct code code)
{
    struct location location = {.function = code.symbol, .hosts = "", .host_lines = ""};

    if (code.object)
        location = *object_locate(code.object, code.offset);
    return location;
}

const char *file_name(struct code code)
{
    if (!code.path)
        return code.symbol ? "[jit]" : "[anonymous]";
    return basename(code.path);
}

/* Code with no symbol goes by its library, less the version. A program may be renamed. */
const char *function_of(struct code code, struct location location)
{
    const char *file = file_name(code);
    const char *suffix = strstr(file, ".so");

    if (location.function)
        return location.function;
    if (suffix)
        return interned(text_of("(%.*s.so)", (int)(suffix - file), file));
    return code.path ? "(no symbol)" : "(generated code)";
}

struct chain chain_with(struct chain chain, struct code call, enum detail detail)
{
    struct location location = location_of(call);

    if (location.own.function)
        chain.own = location.own;
    if (detail == BY_CALLERS) {
        chain.callers = with_item(chain.callers, location.hosts, function_of(call, location));
        chain.lines = with_item(chain.lines, location.host_lines, location.line);
    }
    return chain;
}

struct place *place_inside_pmc(struct results *results)
{
    return place_like(region_child(results->root, PROCESS_REGION),
                      (struct place){.function = "(pmc itself)"}, results->report.event_count);
}

static const char *joined(const char *list, const char *more)
{
    return more[0] ? interned(text_of("%s%s", list ? list : "", more)) : list;
}

static struct place *detailed_place(struct results *results, struct region *region,
                                    struct code code, struct chain chain, const char *data)
{
    struct location location = location_of(code);
    struct own_place own = location.own.function ? location.own : chain.own;
    size_t known = region->place_count;
    struct place key = {.function = function_of(code, location),
                        .object = file_name(code),
                        .line = location.line,
                        .callers = joined(chain.callers, location.hosts),
                        .caller_lines = joined(chain.lines, location.host_lines),
                        .data = data};
    struct place *place;

    if (!location.function)
        key.line = interned(text_of("+0x%" PRIx64, code.offset));
    if (key.caller_lines && !key.caller_lines[strspn(key.caller_lines, "\n")])
        key.caller_lines = NULL;
    if (own.function && (own.line ? own.line != key.line : !location.own.function)) {
        key.own_function = own.function;
        key.own_line = own.line;
    }
    place = place_like(region, key, results->report.event_count);
    if (region->place_count > known) {
        results_mark_source(results, own.line, &own.built);
        results_mark_source(results, location.line, NULL);
    }
    return place;
}

struct place *place_at(struct results *results, struct region *region, struct code code,
                       struct chain chain, const char *data, enum detail detail)
{
    struct location location = location_of(code);

    if (detail >= BY_LINE)
        return location.is_pmcs ? place_inside_pmc(results)
                                : detailed_place(results, region, code, chain, data);
    return place_like(location.is_pmcs ? region_child(results->root, PROCESS_REGION) : region,
                      (struct place){.function = function_of(code, location)},
                      results->report.event_count);
}

struct place place_of_call(struct code call, struct code target)
{
    struct own_place own = location_of(call).own;
    const char *callee = target.object ? object_callee(target.object, target.offset) : NULL;

    return (struct place){.function = own.function,
                          .line = own.line,
                          .callee = callee ? callee : function_of(target, (struct location){0})};
}

struct place *place_to_blame(struct results *results, struct region *region, struct code code,
                             struct place call, uint64_t times)
{
    struct location location = location_of(code);
    struct place own = {.function = location.own.function,
                        .line = location.own.line,
                        .callee = location.own.callee};
    struct place *place;

    if (location.is_pmcs || (!own.function && !call.function))
        return place_at(results, region, code, (struct chain){0}, NULL, BY_FUNCTION);
    place = place_like(region, own.function ? own : call, results->report.event_count);
    place->calls += own.callee ? times : 0;
    return place;
}
