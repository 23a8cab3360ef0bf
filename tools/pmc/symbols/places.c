/* Turns an instruction into a region's place, in as much detail as is wanted. */
#include "internal.h"

#include <inttypes.h>

static struct location location_of(struct code code)
{
    struct location location = {.function = code.symbol, .hosts = ""};

    if (code.object)
        location = *object_locate(code.object, code.offset);
    return location;
}

static const char *file_name(struct code code)
{
    if (!code.path)
        return code.symbol ? "[jit]" : "[anonymous]";
    return basename(code.path);
}

/* Code with no symbol goes by its library, less the version. A program may be renamed. */
static const char *function_of(struct code code, struct location location)
{
    const char *file = file_name(code);
    const char *suffix = strstr(file, ".so");

    if (location.function)
        return location.function;
    if (suffix)
        return interned(text_of("(%.*s.so)", (int)(suffix - file), file));
    return code.path ? "(no symbol)" : "(generated code)";
}

const char *callers_with(const char *callers, struct code call)
{
    struct location location = location_of(call);

    return interned(text_of("%s%s%s\n", callers, location.hosts, function_of(call, location)));
}

uint64_t *counts_inside_pmc(struct results *results)
{
    return region_place(region_child(results->root, PROCESS_REGION),
                        (struct place){.function = "(pmc itself)"}, results->report.event_count);
}

uint64_t *counts_at(struct results *results, struct region *region, struct code code,
                    const char *callers, enum detail detail)
{
    struct location location = location_of(code);
    struct place place = {.function = function_of(code, location)};

    if (location.is_pmcs && detail >= BY_LINE)
        return counts_inside_pmc(results);
    if (location.is_pmcs)
        region = region_child(results->root, PROCESS_REGION);
    if (detail >= BY_LINE) {
        place.object = file_name(code);
        place.line = location.line;
        if (!location.function)
            place.line = interned(text_of("+0x%" PRIx64, code.offset));
        if (callers[0] || location.hosts[0])
            place.callers = interned(text_of("%s%s", callers, location.hosts));
    }
    return region_place(region, place, results->report.event_count);
}

struct place place_of_call(struct code call, struct code target)
{
    struct own_place own = location_of(call).own;
    const char *callee = target.object ? object_callee(target.object, target.offset) : NULL;

    return (struct place){.function = own.function,
                          .line = own.line,
                          .callee = callee ? callee : function_of(target, (struct location){0})};
}

uint64_t *counts_to_blame(struct results *results, struct region *region, struct code code,
                          struct place call, uint64_t times)
{
    struct location location = location_of(code);
    struct place own = {.function = location.own.function,
                        .line = location.own.line,
                        .callee = location.own.callee};
    struct place *place;

    if (location.is_pmcs || (!own.function && !call.function))
        return counts_at(results, region, code, "", BY_FUNCTION);
    place = place_like(region, own.function ? own : call, results->report.event_count);
    place->calls += own.callee ? times : 0;
    return place->counts;
}
