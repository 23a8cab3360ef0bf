/* A verdict for programs: JUnit XML, JSON, and Bencher's metric format. */
#include "json.h"

#include <math.h>

/* Jansson takes only UTF-8, and XML no control characters, so both get text as a terminal does. */
static char *spelt_for(enum pmci_escape escape, const char *text)
{
    struct pmci_sink sink;
    char *copy;
    size_t size;

    pmci_sink_init(&sink, checked(open_memstream(&copy, &size)), -1);
    pmci_put_text(&sink, text, escape);
    pmci_sink_flush(&sink);
    fclose(sink.stream);
    return copy;
}

static char *printable(const char *text)
{
    return spelt_for(PMCI_FOR_LABEL, text);
}

/* U+FFFE and U+FFFF are UTF-8, and yet XML has no way to write them. */
static void put_xml(struct pmci_sink *sink, const char *before, const char *text)
{
    char *copy = spelt_for(PMCI_FOR_TERMINAL, text);

    pmci_put(sink, before);
    for (const char *c = copy; *c; c++) {
        if (strncmp(c, "\xef\xbf\xbe", 3) == 0 || strncmp(c, "\xef\xbf\xbf", 3) == 0) {
            pmci_put_hex(sink, "\\xef\\xbf\\x", (unsigned char)c[2]);
            c += 2;
        } else if (strchr("<>&\"'", *c)) {
            pmci_put_hex(sink, "&#x", (uint32_t)*c);
            pmci_put(sink, ";");
        } else {
            pmci_put_char(sink, *c);
        }
    }
    free(copy);
}

static void put_test_case(struct pmci_sink *sink, const struct finding *finding)
{
    const char *element = finding->outcome == REGRESSED ? "failure" : "error";

    put_xml(sink, "    <testcase classname=\"", finding->path);
    put_xml(sink, "\" name=\"", finding->rule->text);
    if (finding->outcome == PASSED) {
        pmci_put(sink, "\"/>\n");
        return;
    }
    put_xml(sink, text_of("\">\n      <%s message=\"", element), finding_text(finding));
    pmci_put(sink, "\">");
    for (unsigned i = 0; i < finding->culprit_count; i++)
        put_xml(sink, i ? "\n" : "", culprit_text(&finding->culprits[i]));
    pmci_put(sink, text_of("</%s>\n    </testcase>\n", element));
}

/* The cautions come first. */
static struct texts all_notes(const struct verdict *verdict)
{
    struct texts all = {0};

    for (size_t i = 0; i < verdict->cautions.count; i++)
        texts_add(&all, verdict->cautions.list[i]);
    for (size_t i = 0; i < verdict->notes.count; i++)
        texts_add(&all, verdict->notes.list[i]);
    return all;
}

void write_verdict_junit(struct pmci_sink *sink, const void *content)
{
    const struct verdict *verdict = content;
    size_t counts[MISUSED + 1] = {[UNJUDGED] = verdict->obstacles.count};
    struct texts notes = all_notes(verdict);

    for (size_t i = 0; i < verdict->count; i++)
        counts[verdict->findings[i].outcome]++;
    pmci_put(sink,
             text_of("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                     "  <testsuite name=\"pmc\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                     counts[PASSED] + counts[REGRESSED] + counts[UNJUDGED], counts[REGRESSED],
                     counts[UNJUDGED]));
    for (size_t i = 0; i < verdict->obstacles.count; i++) {
        put_xml(sink,
                text_of("    <testcase classname=\"pmc\" name=\"measurement %zu\">\n"
                        "      <error message=\"",
                        i + 1),
                verdict->obstacles.list[i]);
        pmci_put(sink, "\"/>\n    </testcase>\n");
    }
    for (size_t i = 0; i < verdict->count && verdict->findings[i].rule; i++)
        put_test_case(sink, &verdict->findings[i]);
    pmci_put(sink, "    <system-out>");
    for (size_t i = 0; i < notes.count; i++)
        put_xml(sink, i ? "\n" : "", notes.list[i]);
    pmci_put(sink, "</system-out>\n  </testsuite>\n</testsuites>\n");
}

json_t *text_json(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();

    return string ? string : json_string(printable(text));
}

json_t *number_json(double value)
{
    if (!isfinite(value))
        return json_null();
    return value == floor(value) && fabs(value) < 9e18 ? json_integer((json_int_t)value)
                                                       : json_real(value);
}

json_t *figure_json(const struct figure *figure)
{
    if (!figure->exists)
        return json_null();
    return json_pack("{sosososososs}", "value", number_json(figure->value), "least",
                     number_json(figure->least), "most", number_json(figure->most), "low",
                     number_json(figure->low), "high", number_json(figure->high), "status",
                     pmci_status_name(figure->why_estimated ? PMC_SCALED : PMC_EXACT));
}

json_t *texts_json(const struct texts *texts)
{
    json_t *list = json_array();

    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(list, text_json(texts->list[i]));
    return list;
}

static json_t *culprit_json(const struct culprit *culprit)
{
    const char *colon = culprit->line ? strrchr(culprit->line, ':') : NULL;
    json_t *callees = json_array();
    json_t *json = json_pack("{sososososo}", "function", text_json(culprit->function), "old",
                             number_json(culprit->old), "new", number_json(culprit->new), "text",
                             text_json(culprit_text(culprit)), "callees", callees);

    for (const struct callee *each = culprit->callees;
         each < culprit->callees + culprit->callee_count; each++)
        json_array_append_new(callees, json_pack("{sososo}", "function", text_json(each->function),
                                                 "rise", number_json(each->rise), "more_calls",
                                                 number_json(each->more_calls)));
    if (colon) {
        json_object_set_new(
            json, "file", text_json(text_of("%.*s", (int)(colon - culprit->line), culprit->line)));
        json_object_set_new(json, "line", json_integer(strtol(colon + 1, NULL, 10)));
    }
    return json;
}

json_t *path_json(const struct region *region)
{
    json_t *path = region->parent->parent ? path_json(region->parent) : json_array();

    json_array_append_new(path, text_json(region->name));
    return path;
}

json_t *finding_json(const struct finding *finding)
{
    json_t *path = path_json(finding_region(finding));
    json_t *functions = json_array();

    for (unsigned i = 0; i < finding->culprit_count; i++)
        json_array_append_new(functions, culprit_json(&finding->culprits[i]));
    return json_pack("{sososbsbsbsosssososososo}", "path", path, "event", text_json(finding->event),
                     "simulated", finding->is_simulated, "per_operation", finding->per_operation,
                     "per_call", finding->per_call, "rule",
                     text_json(finding->rule ? finding->rule->text : NULL), "result",
                     outcome_word(finding->outcome), "reason", text_json(finding->reason), "old",
                     figure_json(&finding->old), "new", figure_json(&finding->new), "change",
                     number_json(finding_change(finding)), "functions", functions);
}

static json_t *finding_at(const void *verdict, size_t index)
{
    return finding_json(&((const struct verdict *)verdict)->findings[index]);
}

void write_verdict_json(struct pmci_sink *sink, const void *content)
{
    const struct verdict *verdict = content;
    struct texts notes = all_notes(verdict);

    pmci_put(sink, "{\n  \"format\": \"pmc-verdict\",\n  \"version\": 1");
    put_json_member(sink, "result", text_json(outcome_word(verdict->outcome)));
    put_json_member(sink, "exit_status", json_integer(verdict_status(verdict)));
    put_json_member(sink, "obstacles", texts_json(&verdict->obstacles));
    put_json_list(sink, "findings", finding_at, verdict, verdict->count);
    put_json_member(sink, "cautions", texts_json(&verdict->cautions));
    put_json_member(sink, "notes", texts_json(&notes));
    pmci_put(sink, "\n}\n");
}

static const char *plain_label(const struct finding *finding)
{
    return interned(printable(finding->path));
}

static const char *escaped_label(const struct finding *finding)
{
    char *path = region_escaped_path(finding->region);
    const char *label = interned(printable(path));

    free(path);
    return label;
}

/* For each label, the escaped paths of the regions that would have it. */
static json_t *list_claims(const struct verdict *verdict)
{
    json_t *claims = json_object();

    for (const struct finding *each = verdict->findings; each < verdict->findings + verdict->count;
         each++) {
        const char *label = plain_label(each);

        if (!json_object_get(claims, label))
            json_object_set_new(claims, label, json_object());
        if (each->region)
            json_object_set_new(json_object_get(claims, label), escaped_label(each), json_null());
    }
    return claims;
}

/* The format cannot say that a value is an estimate, so such values are left out. Bencher follows a
 * region by its label, so that is escaped only where two would share it. */
void write_verdict_bencher(struct pmci_sink *sink, const void *content)
{
    const struct verdict *verdict = content;
    json_t *claims = list_claims(verdict);
    json_t *benchmarks = json_object();

    for (const struct finding *each = verdict->findings; each < verdict->findings + verdict->count;
         each++) {
        const char *label = plain_label(each);

        if (!each->new.exists || each->new.why_estimated)
            continue;
        if (json_object_size(json_object_get(claims, label)) > 1)
            label = escaped_label(each);
        if (!json_object_get(benchmarks, label))
            json_object_set_new(benchmarks, label, json_object());
        json_object_set_new(
            json_object_get(benchmarks, label),
            printable(text_of("%s%s%s", each->event, each->per_call ? "-per-call" : "",
                              each->is_simulated ? "-simulated" : "")),
            json_pack("{sososo}", "value", number_json(each->new.value), "lower_value",
                      number_json(each->new.least), "upper_value", number_json(each->new.most)));
    }
    json_decref(claims);
    put_json(sink, benchmarks);
}
