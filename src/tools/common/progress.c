#include "tools/common/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"

enum { REDRAW_MS = 100, BAR_COLUMNS = 24, USUAL_COLUMNS = 80 };

void progress_init(struct progress *progress, bool quiet) {
    *progress = (struct progress){.is_wanted = !quiet && isatty(STDERR_FILENO), .start_ms = clock_ms()};
}

static int terminal_columns(void) {
    struct winsize size;
    return !ioctl(STDERR_FILENO, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

void progress_update(struct progress *progress, const struct batch_totals *totals) {
    if (!progress->is_wanted)
        return;
    const double now = clock_ms();
    const int64_t finished = totals->done + totals->skipped, fresh = finished - totals->resumed;
    if (!fresh)
        progress->start_ms = now;
    if (!fresh || now - progress->drawn_ms < REDRAW_MS)
        return;
    const double rate = (double)fresh * 1000 / fmax(now - progress->start_ms, 1);
    const int64_t seconds = (int64_t)ceil((double)(totals->samples - finished) / rate);
    char bar[BAR_COLUMNS + 1] = "", line[160];
    memset(bar, '#', (size_t)(finished * BAR_COLUMNS / totals->samples));
    snprintf(line, sizeof line,
             "[%-*s] %" PRId64 "%%  %" PRId64 "/%" PRId64 "  %.*f/s  %" PRId64 ":%02" PRId64 ":%02" PRId64
             " left",
             BAR_COLUMNS, bar, finished * 100 / totals->samples, finished, totals->samples, rate < 10, rate,
             seconds / 3600, seconds / 60 % 60, seconds % 60);
    fprintf(stderr, "\r%.*s\033[K", terminal_columns() - 1, line);
    progress->drawn_ms = now;
    progress->is_shown = true;
}

void progress_clear(struct progress *progress) {
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
    progress->is_shown = false;
}
