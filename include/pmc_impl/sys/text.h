/* Buffered output, numbers that ignore the locale, and names made safe for each format. */
#ifndef PMCI_SYS_TEXT_H
#define PMCI_SYS_TEXT_H

#include "syscalls.h"

/* With neither a stream nor a descriptor, text is only measured. */
struct pmci_sink {
    FILE *stream;
    int descriptor;
    int error;      /* the first one; later output is dropped */
    size_t columns; /* written so far, as a terminal counts them */
    size_t used;
    int line_is_bare; /* a line has begun, and has only spaces and dashes so far */
    /* While a line is being wrapped; see pmci_wrap_line(). */
    size_t indent, room;
    size_t margin;            /* the value of `columns` at which the line is full; or 0 */
    size_t word, word_column; /* `used` and `columns` after the last space; `word` may be 0 */
    char buffer[1024];
};

enum pmci_escape {
    PMCI_FOR_TERMINAL,
    PMCI_FOR_JSON,
    PMCI_FOR_CSV, /* inside quotes */
    PMCI_FOR_MARKDOWN,
    PMCI_FOR_LABEL /* that a program knows a region by: as for a terminal, but for directions */
};

static PMCI_NOINLINE void pmci_sink_init(struct pmci_sink *sink, FILE *stream, int descriptor)
{
    sink->stream = stream;
    sink->descriptor = descriptor;
    sink->error = sink->line_is_bare = 0;
    sink->columns = sink->used = sink->margin = sink->word = 0;
}

static int pmci_sink_flush(struct pmci_sink *sink)
{
    if (!sink->error && sink->stream) {
        errno = 0;
        if (fwrite(sink->buffer, 1, sink->used, sink->stream) != sink->used)
            sink->error = errno ? -errno : -EIO;
    } else if (!sink->error && sink->descriptor >= 0 && sink->used > 0) {
        sink->error = pmci_sys_write(sink->descriptor, sink->buffer, sink->used);
    }
    sink->used = sink->word = 0;
    return sink->error;
}

/* Moves the word that has crossed the margin to a new line. It is still in the buffer, as that is
 * emptied between words. */
static void pmci_sink_wrap(struct pmci_sink *sink, char last)
{
    char *word = sink->buffer + sink->word;

    if (last == ' ') {
        if (sink->used > sizeof sink->buffer / 2) {
            sink->used--;
            pmci_sink_flush(sink);
            sink->buffer[sink->used++] = ' ';
        }
        sink->word = sink->used;
        sink->word_column = sink->columns;
    } else if (last == '\n') {
        sink->margin = sink->word = 0;
    } else if (sink->word && sink->columns > sink->margin &&
               sink->used + sink->indent <= sizeof sink->buffer) {
        memmove(word + sink->indent, word, sink->used - sink->word);
        memset(word, ' ', sink->indent);
        word[-1] = '\n';
        sink->used += sink->indent;
        sink->margin = sink->word_column + sink->room;
        sink->word = 0;
    }
}

static PMCI_NOINLINE void pmci_put_char(struct pmci_sink *sink, char c)
{
    if (sink->used == sizeof sink->buffer)
        pmci_sink_flush(sink);
    sink->buffer[sink->used++] = c;
    sink->columns += (c & 0xc0) != 0x80;
    sink->line_is_bare = c == '\n' || (sink->line_is_bare && (c == ' ' || c == '-'));
    if (sink->margin)
        pmci_sink_wrap(sink, c);
}

/* Most text needs no escape, and changes nothing in the sink but its length. This copies as much of
 * that as it can at once, and returns what follows. */
static PMCI_NOINLINE const char *pmci_put_plain(struct pmci_sink *sink, const char *text)
{
    char *start = sink->buffer + sink->used;
    char *end = sink->margin || sink->line_is_bare ? start : sink->buffer + sizeof sink->buffer;
    char *next = start;

    while (next < end && *text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
        *next++ = *text++;
    sink->used += (size_t)(next - start);
    sink->columns += (size_t)(next - start);
    return text;
}

static PMCI_NOINLINE void pmci_put(struct pmci_sink *sink, const char *text)
{
    while (*(text = pmci_put_plain(sink, text)))
        pmci_put_char(sink, *text++);
}

static PMCI_NOINLINE void pmci_put_spaces(struct pmci_sink *sink, size_t count)
{
    while (count-- > 0)
        pmci_put_char(sink, ' ');
}

/* `separator` stands between thousands, unless it is 0. */
static PMCI_NOINLINE void pmci_put_grouped(struct pmci_sink *sink, uint64_t number, char separator)
{
    char digits[20];
    unsigned count = 0;

    do {
        digits[count++] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    while (count-- > 0) {
        pmci_put_char(sink, digits[count]);
        if (separator && count > 0 && count % 3 == 0)
            pmci_put_char(sink, separator);
    }
}

static PMCI_NOINLINE void pmci_put_number(struct pmci_sink *sink, uint64_t number)
{
    pmci_put_grouped(sink, number, 0);
}

/* For values from 0 to UINT64_MAX. */
static PMCI_NOINLINE void pmci_put_decimal(struct pmci_sink *sink, double value, unsigned places)
{
    uint64_t unit = 1;
    uint64_t whole = value < (double)UINT64_MAX ? (uint64_t)value : UINT64_MAX;
    uint64_t fraction;

    for (unsigned i = 0; i < places; i++)
        unit *= 10;
    fraction = whole == UINT64_MAX ? 0 : pmci_rounded((value - (double)whole) * (double)unit);
    pmci_put_number(sink, whole + fraction / unit);
    if (places > 0)
        pmci_put_char(sink, '.');
    for (unit /= 10; unit > 0; unit /= 10)
        pmci_put_char(sink, (char)('0' + fraction / unit % 10));
}

/* With so many places, or with more, to keep all but one of those as digits of a small value. */
static PMCI_NOINLINE void pmci_put_digits(struct pmci_sink *sink, double value, unsigned places)
{
    for (double scaled = value; scaled > 0 && scaled < 0.01 && places < 18; scaled *= 10)
        places++;
    pmci_put_decimal(sink, value, places);
}

/* For a figure of one operation, which may be negative. */
static inline void pmci_put_real(struct pmci_sink *sink, double value)
{
    pmci_put(sink, value < 0 ? "-" : "");
    value = value < 0 ? -value : value;
    pmci_put_digits(sink, value, value > 0 && value < 1 ? 6 : 4);
}

/* For a positive value of any size, to ten digits. */
static void pmci_put_scientific(struct pmci_sink *sink, double value)
{
    long exponent = 0;

    for (; value >= 9.9999999995 && exponent < 400; exponent++)
        value /= 10;
    for (; value < 0.99999999995 && exponent > -400; exponent--)
        value *= 10;
    pmci_put_decimal(sink, value, 9);
    pmci_put(sink, exponent < 0 ? "e-" : "e");
    pmci_put_number(sink, (uint64_t)labs(exponent));
}

/* The length of the valid UTF-8 character at `text`, or 0. */
static unsigned pmci_utf8_decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)text[0];
    unsigned length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;

    *code = lead;
    if (lead < 0xc0 || lead > 0xf4)
        return lead < 0x80;
    *code = lead & 0x7fU >> length;
    for (unsigned i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | ((unsigned char)text[i] & 0x3fU);
    }
    if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
        return 0;
    return length;
}

static int pmci_is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

/* These turn the text after them around, so a name could pose as another, or garble its figures. */
static int pmci_sets_direction(uint32_t code)
{
    return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
           code == 0x200e || code == 0x200f || code == 0x61c;
}

/* East Asian scripts and emoji take two columns. */
static int pmci_is_wide(uint32_t code)
{
    return (code >= 0x2e80 && code <= 0xa4cf) || (code >= 0xac00 && code <= 0xd7a3) ||
           (code >= 0xff01 && code <= 0xff60) || (code >= 0x1f300 && code <= 0x3fffd);
}

static PMCI_NOINLINE void pmci_put_hex(struct pmci_sink *sink, const char *prefix, uint32_t byte)
{
    pmci_put(sink, prefix);
    pmci_put_char(sink, "0123456789abcdef"[byte >> 4 & 15]);
    pmci_put_char(sink, "0123456789abcdef"[byte & 15]);
}

static void pmci_put_quoting(struct pmci_sink *sink, char c, enum pmci_escape escape)
{
    if (escape == PMCI_FOR_CSV && c == '"')
        pmci_put_char(sink, '"');
    if (escape == PMCI_FOR_JSON && (c == '"' || c == '\\'))
        pmci_put_char(sink, '\\');
    if (escape == PMCI_FOR_MARKDOWN && strchr("\\`*_[]<>|&~$#@", c))
        pmci_put_char(sink, '\\');
    pmci_put_char(sink, c);
    if (escape == PMCI_FOR_MARKDOWN && c == '@')
        pmci_put(sink, "<!---->"); /* addresses are found after backslashes are gone */
}

/* Whether Markdown would take the text for a link, or where a line or an item starts, for a list,
 * a rule or code. */
static int pmci_opens_markup(const struct pmci_sink *sink, const char *text)
{
    const char *mark;

    if (pmci_after_name(text, "://") || pmci_after_name(text, "www."))
        return 1;
    if (!sink->line_is_bare)
        return 0;
    mark = text + strspn(text, "0123456789");
    if (mark == text)
        return strchr(" -+=", *text) != NULL;
    return (mark[0] == '.' || mark[0] == ')') && (mark[1] == ' ' || mark[1] == '\0');
}

/* Writes one character, and returns what follows it. A byte that is not UTF-8 is spelt \xNN, as is
 * a control character in any format but JSON. For people, one that sets the direction is \uNNNN. */
static const char *pmci_put_character(struct pmci_sink *sink, const char *text,
                                      enum pmci_escape escape)
{
    uint32_t code;
    unsigned length = pmci_utf8_decode(text, &code);

    if (length > 0 && pmci_is_control(code) && escape == PMCI_FOR_JSON) {
        pmci_put_hex(sink, "\\u00", code);
        return text + length;
    }
    if (length == 0 || pmci_is_control(code)) {
        pmci_put_quoting(sink, '\\', escape);
        pmci_put_hex(sink, "x", (unsigned char)*text);
        return text + 1;
    }
    if (pmci_sets_direction(code) && (escape == PMCI_FOR_TERMINAL || escape == PMCI_FOR_MARKDOWN)) {
        pmci_put_quoting(sink, '\\', escape);
        pmci_put_hex(sink, "u", code >> 8);
        pmci_put_hex(sink, "", code);
        return text + length;
    }
    if (escape == PMCI_FOR_MARKDOWN && pmci_opens_markup(sink, text)) {
        pmci_put_hex(sink, "&#x", code);
        pmci_put_char(sink, ';');
        return text + 1;
    }
    sink->columns += (size_t)pmci_is_wide(code);
    while (length-- > 0)
        pmci_put_quoting(sink, *text++, escape);
    return text;
}

static PMCI_NOINLINE void pmci_put_text(struct pmci_sink *sink, const char *text,
                                        enum pmci_escape escape)
{
    while (*(text = escape == PMCI_FOR_MARKDOWN ? text : pmci_put_plain(sink, text)))
        text = pmci_put_character(sink, text, escape);
}

#endif
