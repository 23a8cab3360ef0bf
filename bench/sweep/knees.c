/* Finds where the curves bend, with no help from the caches' known sizes. */
#include "sweep.h"

/* A climb is a run of sizes that are each this much slower than the one before, and a knee is the
 * foot of one that gains half as much again. */
#define STEEP_STEP 1.08
#define LEAST_CLIMB 1.5

size_t find_time_knees(const struct sweep *sweep, size_t knees[LEVELS])
{
    double ns[MOST_SIZES];
    size_t count = 0;

    /* Noise only ever adds, and a larger ring is never truly faster. */
    for (size_t i = sweep->count; i-- > 0;) {
        ns[i] = sweep->costs[CHASE][i].ns;
        if (i + 1 < sweep->count && ns[i + 1] < ns[i])
            ns[i] = ns[i + 1];
    }
    for (size_t foot = 0; foot + 1 < sweep->count && count < LEVELS && ns[foot] > 0; foot++) {
        size_t top = foot;
        size_t knee = foot;

        while (top + 1 < sweep->count && ns[top + 1] > ns[top] * STEEP_STEP)
            top++;
        while (knee < top && ns[knee + 1] < ns[foot] * LEAST_CLIMB)
            knee++;
        if (knee < top)
            knees[count++] = sweep->sizes[knee];
        foot = top;
    }
    return count;
}

size_t find_miss_knee(const struct sweep *sweep, int level)
{
    for (size_t i = 1; i < sweep->count; i++) {
        if (sweep->costs[CHASE][i].misses[level] >= 0.5)
            return sweep->sizes[i - 1];
    }
    return 0;
}

const char *size_text(size_t size)
{
    static char texts[8][24];
    static unsigned next;
    char *text = texts[next++ % 8];
    bool is_large = size >= 1 << 20;

    snprintf(text, sizeof texts[0], "%.4g %s", (double)size / (is_large ? 1 << 20 : 1 << 10),
             is_large ? "MiB" : "KiB");
    return size ? text : "-";
}
