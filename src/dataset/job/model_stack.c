#include "dataset/job/model_stack.h"

#include <fcntl.h>
#include <unistd.h>

static bool join(struct stream *packed, int output, const void *context, samepix_error *error) {
    const struct batch_request *request = context;
    return spool_join(request->recipe, packed->descriptor, packed->size, request->format, output, error);
}

const struct container *model_stack_for(const struct recipe *recipe, enum format format) {
    static const struct container container = {"model", .join = join};
    return recipe->output_count && (format == FORMAT_SAFETENSORS || !gives_plain_rows(recipe)) ? &container
                                                                                               : NULL;
}

bool model_stack_measure(const struct recipe *recipe, const char *path, int64_t size, struct outputs *shapes,
                         samepix_error *error) {
    const int spool = open(path, O_RDONLY | O_CLOEXEC);
    if (spool < 0)
        return fail_errno(error, "cannot read its unfinished file");
    const bool done = spool_measure(recipe, spool, size, shapes, error);
    close(spool);
    return done;
}
