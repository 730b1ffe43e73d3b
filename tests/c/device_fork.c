/* A child of fork() gets an error from its parent's GPU and from a new one, never a hang, and the parent goes
 * on. */
#include <sys/wait.h>

#include "entry.h"
#include "support/device_jobs.h"

static bool is_refused(bool succeeded, const samepix_error *error) {
    return !succeeded && error->status == SAMEPIX_UNAVAILABLE && strstr(error->message, "fork()");
}

static bool check_child(struct device *device, const struct resize_job *job) {
    samepix_error errors[3];
    alarm(20);
    const bool refused = is_refused(device->functions->run(device, job, 1, &errors[0]), &errors[0]) &&
                         is_refused(device->functions->run_rows(device, job->plan, &(struct row_source){0},
                                                                job->output, &errors[1]),
                                    &errors[1]) &&
                         is_refused(cuda_device_open(0, 0, &errors[2]), &errors[2]);
    device_close(device);
    return refused;
}

int main(void) {
    struct device *device = open_first_gpu(0);
    samepix_plan *plan = random_plan(1, SAMEPIX_SCALAR);
    const struct resize_job job = random_job(&(struct random){1}, plan);
    const pid_t child = fork();
    if (!child)
        _exit(!check_child(device, &job));
    int status = -1;
    samepix_error error;
    const bool refused = child > 0 && waitpid(child, &status, 0) == child && !status;
    const bool goes_on = device->functions->run(device, &job, 1, &error) && equals_scalar(&job);
    printf("the child %s; the parent %s\n", refused ? "is refused" : "FAILED",
           goes_on ? "goes on" : "FAILED");
    free_job(&job);
    samepix_plan_free(plan);
    device_close(device);
    return !refused || !goes_on;
}
