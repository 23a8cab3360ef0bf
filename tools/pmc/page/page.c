/* The frame of a page. Users' text is only ever in its JSON, and the script shows it as text. */
#include "page.h"

#include <sys/utsname.h>

enum {
    SAFE_DIGITS = 15 /* JavaScript's numbers hold any integer of so many */
};

/* Returns what follows it. With no "<", nothing in it can end the element or open a comment. */
static const char *put_string(struct pmci_sink *sink, const char *json)
{
    pmci_put_char(sink, *json++);
    for (; *json != '"'; json++) {
        if (*json == '\\')
            pmci_put_char(sink, *json++);
        if (*json == '<')
            pmci_put(sink, "\\u003c");
        else
            pmci_put_char(sink, *json);
    }
    pmci_put_char(sink, *json);
    return json + 1;
}

/* Returns what follows it. A long integer becomes a string, so that it keeps its digits. */
static const char *put_number(struct pmci_sink *sink, const char *json)
{
    size_t length = strspn(json, "0123456789+-.eE");
    const char *quote = length > SAFE_DIGITS && strspn(json, "0123456789-") == length ? "\"" : "";

    pmci_put(sink, quote);
    while (length-- > 0)
        pmci_put_char(sink, *json++);
    pmci_put(sink, quote);
    return json;
}

static void put_json_element(struct pmci_sink *sink, const char *id, pmci_writer *write_json,
                             const void *content)
{
    char *json;
    size_t size;
    FILE *stream = checked(open_memstream(&json, &size));

    if (pmci_output(write_json, content, stream, -1) < 0 || fclose(stream) != 0)
        die("out of memory");
    pmci_put(sink, text_of("<script type=\"application/json\" id=\"%s\">", id));
    for (const char *at = json; *at;) {
        if (*at == '"')
            at = put_string(sink, at);
        else if (strchr("-0123456789", *at))
            at = put_number(sink, at);
        else if (*at++ != ' ')
            pmci_put_char(sink, at[-1]);
    }
    pmci_put(sink, "</script>\n");
    free(json);
}

void write_page(struct pmci_sink *sink, pmci_writer *write_document, pmci_writer *write_extras,
                const void *content)
{
    pmci_put(sink, text_of("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                           "'none'; base-uri 'none'; form-action 'none'; img-src data:; script-src "
                           "'sha256-%s'; style-src 'sha256-%s'\">\n",
                           page_script_hash, page_style_hash));
    pmci_put(sink, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<title>pmc</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>");
    pmci_put(sink, (const char *)page_style);
    pmci_put(sink, "</style>\n<body>\n<p id=\"waiting\">This page from pmc needs JavaScript. If "
                   "this text stays, save the file and open it in a browser.</p>\n");
    put_json_element(sink, "document", write_document, content);
    put_json_element(sink, "extras", write_extras, content);
    pmci_put(sink, "<script>");
    pmci_put(sink, (const char *)page_script);
    pmci_put(sink, "</script>\n</body>\n</html>\n");
}

/* getopt has reordered argv, and the kernel has it as it was typed. */
static void put_own_command(struct pmci_sink *sink)
{
    FILE *stream = fopen("/proc/self/cmdline", "re");
    char *word = NULL;
    size_t size = 0;

    pmci_put(sink, "\"command\": [\"pmc\"");
    for (int i = 0; stream && getdelim(&word, &size, '\0', stream) > 0; i++) {
        if (i > 0) {
            pmci_put(sink, ", ");
            pmci_json_string(sink, word);
        }
    }
    pmci_put(sink, "]");
    free(word);
    if (stream)
        fclose(stream);
}

void put_own_origin(struct pmci_sink *sink)
{
    struct utsname system;
    char date[32];

    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&start_time));
    put_own_command(sink);
    pmci_json_text(sink, ", ", "host", uname(&system) == 0 ? system.nodename : NULL);
    pmci_json_text(sink, ", ", "date", date);
}

void write_own_origin(struct pmci_sink *sink, const void *content)
{
    (void)content;
    pmci_put(sink, "{");
    put_own_origin(sink);
    pmci_put(sink, "}");
}
