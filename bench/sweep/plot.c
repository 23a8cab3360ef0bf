/* The sweep as SVG: time above, and the chase's misses below, over one axis of sizes. */
#include "sweep.h"

#include <math.h>

enum {
    WIDTH = 860,
    HEIGHT = 640,
    LEFT = 70,
    RIGHT = WIDTH - 110
};

struct panel {
    FILE *out;
    const struct sweep *sweep;
    double top, bottom; /* on the page */
    double least, most;
    bool is_logarithmic;
};

static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73"};

static double x_of(const struct sweep *sweep, size_t size)
{
    double first = (double)sweep->sizes[0];

    return LEFT + (RIGHT - LEFT) * log((double)size / first) /
                      log((double)sweep->sizes[sweep->count - 1] / first);
}

static double y_of(const struct panel *panel, double value)
{
    double share = panel->is_logarithmic
                       ? log(value / panel->least) / log(panel->most / panel->least)
                       : value / panel->most;

    return panel->bottom - (panel->bottom - panel->top) * fmin(fmax(share, 0), 1);
}

static void draw_level(const struct panel *panel, double value)
{
    fprintf(
        panel->out,
        "<path d='M%d %.1fH%d' stroke='#ddd'/><text x='%d' y='%.1f' text-anchor='end'>%g</text>\n",
        LEFT, y_of(panel, value), RIGHT, LEFT - 8, y_of(panel, value) + 4, value);
}

static void draw_frame(const struct panel *panel, const char *title)
{
    const struct sweep *sweep = panel->sweep;
    size_t last = sweep->sizes[sweep->count - 1];

    fprintf(panel->out, "<text x='%d' y='%.0f' font-weight='bold'>%s</text>\n", LEFT,
            panel->top - 26, title);
    for (size_t size = 4096; size <= last; size *= 4)
        fprintf(panel->out, "<text x='%.1f' y='%.0f' text-anchor='middle'>%s</text>\n",
                x_of(sweep, size), panel->bottom + 20, size_text(size));
    for (int level = 0; level < LEVELS; level++) {
        if (sweep->caches[level] == 0 || sweep->caches[level] > last)
            continue;
        fprintf(panel->out,
                "<path d='M%.1f %.0fV%.0f' stroke='#777' stroke-dasharray='4'/>"
                "<text x='%.1f' y='%.0f' text-anchor='middle' fill='#555'>%s: %s</text>\n",
                x_of(sweep, sweep->caches[level]), panel->top, panel->bottom,
                x_of(sweep, sweep->caches[level]), panel->top - 6, level_names[level],
                size_text(sweep->caches[level]));
    }
}

/* `level` is -1 for the time. */
static void draw_curve(const struct panel *panel, enum pattern pattern, int level)
{
    int line = level < 0 ? (int)pattern : level;

    fprintf(panel->out, "<polyline fill='none' stroke='%s' stroke-width='2' points='",
            colours[line]);
    for (size_t i = 0; i < panel->sweep->count; i++) {
        const struct cost *cost = &panel->sweep->costs[pattern][i];
        double value = level < 0 ? cost->ns : cost->misses[level];

        if (value >= 0)
            fprintf(panel->out, "%.1f,%.1f ", x_of(panel->sweep, panel->sweep->sizes[i]),
                    y_of(panel, value));
    }
    fprintf(panel->out, "'/>\n<text x='%d' y='%.0f' fill='%s' font-weight='bold'>%s</text>\n",
            RIGHT + 16, panel->top + 14 + 20 * line, colours[line],
            level < 0 ? pattern_names[pattern] : level_names[level]);
}

void plot(FILE *out, const struct sweep *sweep)
{
    const struct panel time = {out, sweep, 56, 330, 0.03, 300, true};
    const struct panel misses = {out, sweep, 420, HEIGHT - 40, 0, 1.1, false};

    fprintf(
        out,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
        "font-size='13'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
        WIDTH, HEIGHT);
    for (int power = -1; power <= 2; power++)
        draw_level(&time, pow(10, power));
    for (int halves = 0; halves <= 2; halves++)
        draw_level(&misses, halves / 2.0);
    draw_frame(&time, "Nanoseconds per access, by the size of the data");
    draw_frame(&misses, sweep->is_simulated ? "Misses per access of the chase (simulated)"
                                            : "Misses per access of the chase");
    for (enum pattern pattern = CHASE; pattern < PATTERNS; pattern++)
        draw_curve(&time, pattern, -1);
    for (int level = 0; level < LEVELS; level++)
        draw_curve(&misses, CHASE, level);
    fputs("</svg>\n", out);
}
