/* SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Gathers the profile from the trace's markers, and writes it for the `pmc` command as lines:
 *
 *     begin                       earlier numbers no longer hold
 *     file MTIME PATH             files are numbered from 1, in order; text is in hexadecimal
 *     region PARENT UNSELECTED NAME   regions and calls are numbered together from 1; 0 is the root
 *     nested PARENT ORIGIN IS_DROPPED NAME      a region of a nest
 *     call PARENT FILE OFFSET
 *     out FILE OFFSET FILE OFFSET               a call out of the program's code, and its target
 *     datum KIND CALL FILE ADDRESS BLOCKS BYTES NAME    numbered from 1; see data.h
 *     cost REGION CALL FILE OFFSET CALLS DATUM FETCHED USED COUNT...   one for each profiled event
 *     threads COUNT                             that had a region in their nest
 *     calls REGION CALLS OPERATIONS             one thread's, in a region of a nest
 *     sum REGION EVENT TOTAL SELF MIN MAX       the same
 *     sample REGION EVENT COUNT CALLS           so many of its calls had about that count
 */
#include "data.h"
#include "nest.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_vki.h>
#include <pub_tool_xarray.h>

struct file {
    const HChar *path;
    ULong modified; /* in nanoseconds, when its code first ran */
    Bool is_runtime;
};

UInt profiled_events;
Bool records, profiles_calls;

static VgHashTable *places, *contexts, *cells;
static XArray *files, *contexts_in_order;
static UInt events[PMCI_SIM_EVENTS], event_count;
static UInt columns_of_runs; /* a bit for each of those that counts every instruction */

/* These are counted by translated code, and not from the trace. */
static Bool is_per_instruction(UInt event)
{
    return PER_INSTRUCTION >> event & 1;
}

static void prepare(void)
{
    if (places)
        return;
    places = VG_(HT_construct)("vpmu.places");
    contexts = VG_(HT_construct)("vpmu.contexts");
    cells = VG_(HT_construct)("vpmu.cells");
    files = VG_(newXA)(VG_(malloc), "vpmu.files", VG_(free), sizeof(struct file));
    contexts_in_order = VG_(newXA)(VG_(malloc), "vpmu.order", VG_(free), sizeof(void *));
    for (UInt event = 0; event < PMCI_SIM_EVENTS; event++) {
        if (profiled_events >> event & 1)
            events[event_count++] = event;
    }
    for (UInt i = 0; i < event_count; i++)
        columns_of_runs |= (UInt)is_per_instruction(events[i]) << i;
}

static Bool is_runtime(const HChar *path)
{
    static const HChar *const names[] = {"/libc.so",     "/libc-2.",    "/ld-",      "/libpthread",
                                         "/libstdc++",   "/libc++",     "/libgcc_s", "/libjemalloc",
                                         "/libtcmalloc", "/libmimalloc"};

    for (UInt i = 0; i < LENGTH(names); i++) {
        if (VG_(strstr)(VG_(strrchr)(path, '/'), names[i]))
            return True;
    }
    return False;
}

static Bool has_path(UInt file, const HChar *path)
{
    return VG_(strcmp)(((const struct file *)VG_(indexXA)(files, file - 1))->path, path) == 0;
}

UInt file_number(const HChar *path)
{
    static UInt latest;
    struct vg_stat status = {0};
    struct file file;

    prepare();
    if (latest && has_path(latest, path))
        return latest;
    for (UInt number = 1; number <= (UInt)VG_(sizeXA)(files); number++) {
        if (has_path(number, path))
            return latest = number;
    }
    VG_(stat)(path, &status);
    file =
        (struct file){VG_(strdup)("vpmu.file", path), status.mtime * 1000000000 + status.mtime_nsec,
                      path[0] == '/' && is_runtime(path)};
    return (UInt)VG_(addToXA)(files, &file) + 1;
}

static struct place *place_at(Addr start, UInt length, UInt file, ULong offset)
{
    UWord key = start ^ (UWord)length << 48;
    struct place *place = VG_(HT_lookup)(places, key);

    if (place && place->file == file)
        return place;
    VG_(HT_remove)(places, key); /* another library has its address now */
    place = VG_(calloc)("vpmu.place", 1, sizeof *place + length * sizeof place->starts[0]);
    place->key = key;
    place->file = file;
    place->offset = offset;
    place->length = length;
    VG_(HT_add_node)(places, place);
    return place;
}

struct place *place_of(const Addr *instructions, UInt length)
{
    Addr start = instructions[0];
    const NSegment *segment = VG_(am_find_nsegment)(start);
    const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;
    struct place *place;

    prepare();
    place = place_at(start, length, path ? file_number(path) : 0,
                     path ? start - segment->start + (ULong)segment->offset : start);
    place->is_own = records && is_own_code(start);
    for (UInt i = 0; i < length; i++)
        place->starts[i] = (UShort)(instructions[i] - start);
    return place;
}

struct place *place_in_run(const struct place *run, UInt index)
{
    Addr start = run->key ^ (UWord)run->length << 48;

    return place_at(start + run->starts[index], 1, run->file, run->offset + run->starts[index]);
}

static Word contexts_differ(const void *first, const void *second)
{
    const struct context *a = first;
    const struct context *b = second;

    return a->parent != b->parent || a->call != b->call || a->callee != b->callee ||
           a->origin != b->origin || a->is_dropped != b->is_dropped ||
           a->is_nested != b->is_nested || (!a->call && VG_(strcmp)(a->name, b->name) != 0);
}

/* A call that is twice on its chain is not added again, so that recursion has few chains. */
const struct context *context_like(struct context wanted)
{
    struct context *context;
    UInt occurrences = 0;

    prepare();
    wanted.key = (UWord)wanted.parent * 31 + (UWord)wanted.call;
    for (const HChar *c = wanted.name; c && *c; c++)
        wanted.key = wanted.key * 31 + (UChar)*c;
    context = VG_(HT_gen_lookup)(contexts, &wanted, contexts_differ);
    if (context)
        return context->same_as;
    context = VG_(malloc)("vpmu.context", sizeof *context);
    *context = wanted;
    context->name = wanted.name ? VG_(strdup)("vpmu.name", wanted.name) : NULL;
    context->same_as = context;
    for (const struct context *outer = wanted.parent; wanted.call && outer; outer = outer->parent)
        occurrences += outer->call == wanted.call;
    if (occurrences == 2)
        context->same_as = wanted.parent;
    else
        context->id = (UInt)VG_(addToXA)(contexts_in_order, &context) + 1;
    VG_(HT_add_node)(contexts, context);
    return context->same_as;
}

static Word cells_differ(const void *first, const void *second)
{
    const struct cell *a = first;
    const struct cell *b = second;

    return a->place != b->place || a->region != b->region || a->chain != b->chain ||
           a->datum != b->datum;
}

static struct cell *cell_like(struct cell wanted)
{
    struct cell *cell;

    wanted.key =
        (((UWord)wanted.place * 31 + (UWord)wanted.region) * 31 + (UWord)wanted.chain) * 31 +
        (UWord)wanted.datum;
    cell = VG_(HT_gen_lookup)(cells, &wanted, cells_differ);
    if (!cell) {
        cell = VG_(calloc)("vpmu.cell", 1, sizeof wanted + event_count * sizeof(ULong));
        *cell = wanted;
        VG_(HT_add_node)(cells, cell);
    }
    return cell;
}

/* This runs for every block, which mostly has the cell that it had last time. */
static inline struct cell *cell_in(const struct context *region, const struct context *chain,
                                   struct place *place, const struct datum *datum)
{
    const struct cell *latest = place->latest;

    if (!latest || latest->region != region || latest->chain != chain || latest->datum != datum)
        place->latest = cell_like(
            (struct cell){.place = place, .region = region, .chain = chain, .datum = datum});
    return place->latest;
}

void profile_add(const struct context *region, const struct context *chain, struct place *place,
                 UInt event, ULong amount)
{
    cell_in(region, chain, place, NULL)
        ->counts[__builtin_popcount(profiled_events & ((1U << event) - 1))] += amount;
}

void profile_count_call(const struct context *region, const struct context *chain)
{
    cell_in(region, chain, (struct place *)chain->callee, NULL)->calls++;
}

Bool is_in_runtime(const struct place *place)
{
    return place->file && ((const struct file *)VG_(indexXA)(files, place->file - 1))->is_runtime;
}

/* An allocator's caller is on the stack already, and an instruction's function is not. */
void count_for_caller(UInt event, ULong amount, Addr instruction)
{
    const struct follower *follower = running_core->follower;
    UInt depth;

    counts[event] += amount;
    if (!(profiled_events >> event & 1))
        return;
    trace_drain();
    depth = blames ? 0 : follower->depth;
    if (event == PMCI_SIM_SYSCALLS && !is_in_runtime(place_of(&instruction, 1)))
        depth = 0;
    while (depth > 0 && is_in_runtime(follower->frames[depth - 1].call))
        depth--;
    if (depth == 0 || follower->depth == MOST_FRAMES)
        profile_add(follower->region, chain_of(follower), place_of(&instruction, 1), event, amount);
    else
        profile_add(follower->region, depth > 1 ? follower->frames[depth - 2].chain : NULL,
                    place_in_run(follower->frames[depth - 1].call, 0), event, amount);
}

static inline void charge_run(const struct follower *follower, struct place *place, ULong times)
{
    struct cell *cell = cell_in(follower->region, chain_of(follower), place, NULL);

    for (UInt columns = columns_of_runs; columns; columns &= columns - 1)
        cell->counts[__builtin_ctz(columns)] += times;
}

void profile_charge(const struct follower *follower, Addr address, ULong instructions)
{
    charge_run(follower, place_of(&address, 1), instructions);
}

struct cell *charge_cause(struct core *core, const ULong *entry, const ULong *end, Addr address)
{
    const struct follower *follower = core->follower;
    ULong before[PMCI_SIM_EVENTS] = {0};
    struct cell *cell = NULL;

    for (UInt i = 0; i < event_count; i++)
        before[i] = counts[events[i]];
    trace_work_off(core, entry, end);
    for (UInt i = 0; follower->cause && i < event_count; i++) {
        if (counts[events[i]] == before[i] || is_per_instruction(events[i]))
            continue;
        if (!cell)
            cell = cell_in(follower->region, chain_of(follower), follower->cause,
                           address ? datum_at(address) : NULL);
        cell->counts[i] += counts[events[i]] - before[i];
    }
    return cell;
}

static inline void follow_marker(struct core *core, ULong entry, ULong previous)
{
    struct follower *follower = core->follower;
    Addr operand = entry >> ADDRESS_SHIFT;

    if (marker_of(entry) == MARK_RUN)
        charge_run(follower, (struct place *)operand, !core->string_call.stack_after);
    else if (marker_of(entry) == MARK_CAUSE)
        follower->cause = (struct place *)operand;
    else if (marker_of(entry) == MARK_STACK)
        unwind_to(follower, operand);
    else if (marker_of(entry) == MARK_JUMP)
        enter_tail_call(follower, (struct place *)operand, previous >> ADDRESS_SHIFT);
    else
        enter_call(follower, (struct place *)operand, previous >> ADDRESS_SHIFT);
}

/* If no event of the models is profiled, they can take all their entries at once, which is quicker.
 */
static void work_off_markers_first(struct core *core, ULong *start, const ULong *end)
{
    ULong *kept = start;
    ULong previous = 0;

    for (const ULong *entry = start; entry < end; previous = *entry++) {
        if (marker_of(*entry))
            follow_marker(core, *entry, previous);
        else
            *kept++ = *entry;
    }
    trace_work_off(core, start, kept);
}

void profile_work_off(struct core *core, ULong *entry, const ULong *end)
{
    if (!(profiled_events & NEEDS_TRACE)) {
        work_off_markers_first(core, entry, end);
        return;
    }
    for (ULong previous = 0; entry < end;) {
        const ULong *start = entry;

        if (profiles_data)
            entry = data_work_off(core, entry, end);
        while (entry < end && !marker_of(*entry))
            entry++;
        if (entry > start && !profiles_data) {
            charge_cause(core, start, entry, 0);
        } else if (entry < end) {
            follow_marker(core, *entry, previous);
            previous = *entry++;
        }
    }
}

static UInt id_of(const struct context *context)
{
    return context ? context->id : 0;
}

static void end_line_with(VgFile *out, const HChar *text)
{
    for (; *text; text++)
        VG_(fprintf)(out, "%02x", (UInt)(UChar)*text);
    VG_(fprintf)(out, "\n");
}

static void write_context(VgFile *out, const struct context *context)
{
    const struct place *call = context->call;
    UInt parent = id_of(context->parent);

    if (context->callee)
        VG_(fprintf)
    (out, "out %u %llu %u %llu", call->file, call->offset, context->callee->file,
     context->callee->offset);
    else if (call) VG_(fprintf)(out, "call %u %u %llu", parent, call->file, call->offset);
    else if (context->is_nested)
        VG_(fprintf)(out, "nested %u %u %d ", parent, id_of(context->origin),
                     context->is_dropped && *context->is_dropped);
    else VG_(fprintf)(out, "region %u %d ", parent, context->is_unselected);
    end_line_with(out, call ? "" : context->name);
}

static void write_datum(VgFile *out, const struct datum *datum)
{
    VG_(fprintf)(out, "datum %u %u %u ", (UInt)datum->kind, id_of(datum->chain), datum->file);
    VG_(fprintf)(out, "%llu %llu %llu ", datum->address, datum->blocks, datum->bytes);
    end_line_with(out, datum->name ? datum->name : "");
}

static void write_names(VgFile *out)
{
    VG_(fprintf)(out, "begin\n");
    for (Word i = 0; i < VG_(sizeXA)(files); i++) {
        const struct file *file = VG_(indexXA)(files, i);

        VG_(fprintf)(out, "file %llu ", file->modified);
        end_line_with(out, file->path);
    }
    for (Word i = 0; i < VG_(sizeXA)(contexts_in_order); i++)
        write_context(out, *(void **)VG_(indexXA)(contexts_in_order, i));
    for (UInt id = 1; datum_with_id(id); id++)
        write_datum(out, datum_with_id(id));
}

static void write_cell(VgFile *out, const struct cell *cell)
{
    const struct place *place = cell->place;
    ULong any = cell->calls | cell->used;

    for (UInt i = 0; i < event_count; i++)
        any |= cell->counts[i];
    for (UInt at = 0; any && at < place->length; at++) {
        VG_(fprintf)(out, "cost %u %u ", id_of(cell->region), id_of(cell->chain));
        VG_(fprintf)
        (out, "%u %llu %llu", place->file, place->offset + place->starts[at], cell->calls);
        VG_(fprintf)(out, " %u", cell->datum ? cell->datum->id : 0);
        VG_(fprintf)(out, " %llu %llu", cell->fetched, cell->used);
        for (UInt i = 0; i < event_count; i++)
            VG_(fprintf)(out, " %llu", cell->counts[i]);
        VG_(fprintf)(out, "\n");
    }
}

void profile_flush(Int process)
{
    HChar path[VKI_PATH_MAX];
    VgFile *out = NULL;

    if (!places)
        return;
    timing_hand_over_blame();
    if (process && log_path) {
        VG_(snprintf)(path, sizeof path, "%s.profile.%d", log_path, process);
        out = VG_(fopen)(path, VKI_O_WRONLY | VKI_O_CREAT | VKI_O_APPEND, 0600);
    }
    if (out)
        write_names(out);
    VG_(HT_ResetIter)(cells);
    for (struct cell *cell; (cell = VG_(HT_Next)(cells));) {
        if (out)
            write_cell(out, cell);
        cell->calls = cell->fetched = cell->used = 0;
        VG_(memset)(cell->counts, 0, event_count * sizeof(ULong));
    }
    data_forget_blocks();
    if (nests)
        tallies_flush(out);
    if (out)
        VG_(fclose)(out);
}
