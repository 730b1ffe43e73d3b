#include "tools/common/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"

/* The pause between lines doubles from the first to the longest. */
enum { FIRST_PAUSE_MS = 10000, LONGEST_PAUSE_MS = 300000 };
enum { REDRAW_MS = 100, BAR_COLUMNS = 24, USUAL_COLUMNS = 80 };

void progress_init(struct progress *progress, bool quiet) {
    const bool is_terminal = !quiet && isatty(STDERR_FILENO);
    *progress = (struct progress){!quiet, is_terminal, .start_ms = clock_ms(), is_terminal ? 0 : clock_ms(),
                                  is_terminal ? REDRAW_MS : FIRST_PAUSE_MS};
}

static int terminal_columns(void) {
    struct winsize size;
    return !ioctl(STDERR_FILENO, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

void progress_update(struct progress *progress, int64_t finished, int64_t total, int64_t kept) {
    if (!progress->is_wanted)
        return;
    const double now = clock_ms();
    const int64_t fresh = finished - kept;
    if (fresh <= 0)
        progress->start_ms = now;
    if (now - progress->drawn_ms < progress->pause_ms || finished > total || !total)
        return;
    char bar[BAR_COLUMNS + 1] = "", estimate[80] = "kept from an earlier run", line[160];
    if (fresh > 0) {
        const double rate = (double)fresh * 1000 / fmax(now - progress->start_ms, 1);
        const int64_t seconds = (int64_t)ceil((double)(total - finished) / rate);
        snprintf(estimate, sizeof estimate, "%.*f/s  %" PRId64 ":%02" PRId64 ":%02" PRId64 " left", rate < 10,
                 rate, seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    progress->drawn_ms = now;
    if (!progress->is_terminal) {
        fprintf(stderr, "samepix: %" PRId64 " of %" PRId64 "; %s\n", finished, total, estimate);
        progress->pause_ms = fmin(2 * progress->pause_ms, LONGEST_PAUSE_MS);
        return;
    }
    memset(bar, '#', (size_t)(finished * BAR_COLUMNS / total));
    snprintf(line, sizeof line, "[%-*s] %" PRId64 "%%  %" PRId64 "/%" PRId64 "  %s", BAR_COLUMNS, bar,
             finished * 100 / total, finished, total, estimate);
    fprintf(stderr, "\r%.*s\033[K", terminal_columns() - 1, line);
    progress->is_shown = true;
}

void progress_clear(struct progress *progress) {
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
    progress->is_shown = false;
}
