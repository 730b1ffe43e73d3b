#include "dataset/resume/syncer.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/os.h"
#include "dataset/common/files.h"

/* A short job syncs once. A long one loses no more than the longest pause to a kill. */
enum { FIRST_PAUSE_MS = 250, LONGEST_PAUSE_MS = 4000 };
/* With so many lines waiting the pause ends, and with twice as many the job waits too. */
enum { MANY_BYTES = 1 << 20 };

struct syncer {
    const char *path, *folders[SYNCED_FOLDERS];
    line_writer *write;
    void *context;
    pthread_t thread;
    bool has_thread;
    pthread_mutex_t turn;  /* held by whoever writes, and taken before the other */
    struct buffer syncing; /* the lines in hand */

    pthread_mutex_t mutex; /* guards all that follows */
    pthread_cond_t ends;
    struct buffer waiting;
    bool is_ending;
    samepix_error failure;
};

static bool sync_outputs(const struct syncer *syncer, samepix_error *error) {
    const struct path own = folder_of(syncer->path);
    struct stat first, other;
    for (int index = 0; index < SYNCED_FOLDERS; index++) {
        const char *folder = syncer->folders[index];
        if (folder && !stat(folder, &other) && !stat(own.text, &first) && other.st_dev != first.st_dev &&
            !sync_folder(folder, true, error))
            return false;
    }
    return sync_folder(own.text, true, error);
}

static bool unlock_and_check(struct syncer *syncer, samepix_error *error) {
    const bool has_failed = syncer->failure.status;
    if (has_failed)
        *error = syncer->failure;
    pthread_mutex_unlock(&syncer->mutex);
    return !has_failed;
}

bool syncer_settle(struct syncer *syncer, enum durability durability, samepix_error *error) {
    pthread_mutex_lock(&syncer->turn);
    pthread_mutex_lock(&syncer->mutex);
    const struct buffer lines = syncer->waiting;
    syncer->waiting = (struct buffer){syncer->syncing.data, 0, syncer->syncing.capacity};
    syncer->syncing = lines;
    const bool done = unlock_and_check(syncer, error) &&
                      (!lines.size || ((durability == ON_DISK || sync_outputs(syncer, error)) &&
                                       syncer->write(syncer->context, bytes_of_buffer(&lines), error)));
    pthread_mutex_lock(&syncer->mutex);
    if (!done)
        syncer->failure = *error;
    pthread_mutex_unlock(&syncer->mutex);
    pthread_mutex_unlock(&syncer->turn);
    return done;
}

static void *keep_syncing(void *context) {
    struct syncer *syncer = context;
    pthread_mutex_lock(&syncer->mutex);
    for (long pause = FIRST_PAUSE_MS; !syncer->is_ending; pause = MIN(2 * pause, LONGEST_PAUSE_MS)) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += pause % 1000 * 1000000;
        until.tv_sec += pause / 1000 + until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        if (syncer->waiting.size < MANY_BYTES &&
            !pthread_cond_timedwait(&syncer->ends, &syncer->mutex, &until) &&
            syncer->waiting.size < MANY_BYTES)
            continue;
        samepix_error kept;
        pthread_mutex_unlock(&syncer->mutex);
        syncer_settle(syncer, NEEDS_SYNC, &kept);
        pthread_mutex_lock(&syncer->mutex);
    }
    pthread_mutex_unlock(&syncer->mutex);
    return NULL;
}

struct syncer *syncer_create(const char *path, const char *const folders[SYNCED_FOLDERS], line_writer *write,
                             void *context) {
    struct syncer *syncer = malloc(sizeof *syncer);
    sigset_t all, before;
    if (!syncer)
        return NULL;
    *syncer = (struct syncer){path,
                              {folders[0], folders[1]},
                              write,
                              context,
                              .turn = PTHREAD_MUTEX_INITIALIZER,
                              .mutex = PTHREAD_MUTEX_INITIALIZER,
                              .ends = PTHREAD_COND_INITIALIZER};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    syncer->has_thread = !pthread_create(&syncer->thread, NULL, keep_syncing, syncer);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return syncer;
}

bool syncer_add(struct syncer *syncer, struct bytes line, samepix_error *error) {
    pthread_mutex_lock(&syncer->mutex);
    const bool done = buffer_append(&syncer->waiting, line.data, line.size, error);
    const size_t size = syncer->waiting.size;
    if (size >= MANY_BYTES)
        pthread_cond_signal(&syncer->ends);
    return unlock_and_check(syncer, error) && done &&
           (size < (size_t)2 * MANY_BYTES || syncer_settle(syncer, NEEDS_SYNC, error));
}

void syncer_free(struct syncer *syncer) {
    if (!syncer)
        return;
    pthread_mutex_lock(&syncer->mutex);
    syncer->is_ending = true;
    pthread_cond_signal(&syncer->ends);
    pthread_mutex_unlock(&syncer->mutex);
    if (syncer->has_thread)
        pthread_join(syncer->thread, NULL);
    pthread_mutex_destroy(&syncer->turn);
    pthread_mutex_destroy(&syncer->mutex);
    pthread_cond_destroy(&syncer->ends);
    buffer_free(&syncer->waiting);
    buffer_free(&syncer->syncing);
    free(syncer);
}
