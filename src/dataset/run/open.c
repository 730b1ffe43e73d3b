/* From a caller's words to a job that knows its recipe and its sink. */
#include <errno.h>
#include <unistd.h>

#include "dataset/options.h"
#include "dataset/run/run.h"
#include "dataset/run/siblings.h"
#include "dataset/sinks/sink.h"
#include "recipe/releases_stored.h"

static bool take_options(struct job *job, samepix_error *error) {
    const samepix_job *call = job->call;
    struct request *request = &job->request;
    struct dataset_request *reading = &request->reading;
    request_init(request);
    reading->inputs.shards.parquet = call->parquet;
    if (!option_list_check(job_groups, call->options, call->option_count, error) ||
        !option_list_apply(job_groups, request, call->options, call->option_count, error))
        return false;
    if (call->is_command == SAMEPIX_ON)
        releases_take_installed(&request->options.releases);
    /* To ask for an encoding, even the usual one, is to ask that images be encoded again. */
    request->must_encode |= request->options.given.encoding;
    reading->inputs.with_classes = request->labels && !strcmp(request->labels, "dirs");
    reading->labels_file = reading->inputs.with_classes ? NULL : request->labels;
    if (reading->labels_file && file_size(reading->labels_file) < 0 && !*extension_of(reading->labels_file))
        return fail(error, SAMEPIX_BAD_REQUEST, "--labels: '%.80s' is neither dirs nor a file",
                    request->labels);
    if (reading->inputs.class_level && !reading->inputs.with_classes)
        return fail(error, SAMEPIX_BAD_REQUEST, "--class-level needs --labels dirs");
    return !reading->inputs.nul_separated || reading->inputs.list ||
           fail(error, SAMEPIX_BAD_REQUEST, "-0 needs --files-from");
}

static bool make_recipes(struct job *job, samepix_error *error) {
    if (!recipe_from_options(&job->recipe, &job->request.options, error))
        return false;
    job->recipe.decode.must_be_whole = !job->is_lone || job_holds(job, MIRRORS);
    job->recipe.decode.arrays_keep_frames = job_holds(job, MIRRORS) && !job->recipe.output_count;
    mask_recipes_init(&job->mask_recipes, &job->recipe, job->request.options.mask_fill);
    if (!job_holds(job, HOLDS_ROWS))
        return true;
    struct options options = job->request.options;
    options_for_stacked_pictures(&options);
    const bool done = recipe_from_options(&job->picture_recipe, &options, error);
    job->picture_recipe.decode.must_be_whole = job->recipe.decode.must_be_whole;
    return done;
}

/* A word that names nothing is mostly a slip, as in "--size 64 48", and the rest is then misread too. */
static bool check_operand(const struct job *job, const char *operand, samepix_error *error) {
    struct stat status;
    const bool is_word = job->call->is_command == SAMEPIX_ON && !strchr(operand, '/') &&
                         !is_image_extension(extension_of(operand));
    return is_standard_stream(operand) || !lstat(operand, &status) || errno != ENOENT ||
           fail(error, SAMEPIX_IO_ERROR, "%.300s: cannot open: %s%s", operand, strerror(ENOENT),
                is_word ? "; if it is not meant as an input, see 'samepix --help'" : "");
}

static bool take_operands(struct job *job, samepix_error *error) {
    static const char *const standard_input[] = {"-"};
    const samepix_job *call = job->call;
    struct input_request *inputs = &job->request.reading.inputs;
    const bool has_none = !call->input_count && !inputs->list;
    if (has_none && (call->is_command != SAMEPIX_ON || isatty(STDIN_FILENO)))
        return fail(error, SAMEPIX_BAD_REQUEST, "no input; name a file%s",
                    call->is_command == SAMEPIX_ON ? " or pipe one in, or see 'samepix --help'"
                                                   : " or a folder");
    if (call->input_count > INT_MAX)
        return fail(error, SAMEPIX_TOO_LARGE, "there are more than %d inputs", INT_MAX);
    if (!expansion_init(&job->operands, (char *const *)(has_none ? standard_input : call->inputs),
                        has_none ? 1 : (int)call->input_count, error))
        return false;
    inputs->operands = job->operands.at;
    inputs->operand_count = job->operands.count;
    for (int index = 0; job->request.on_error != ON_ERROR_SKIP && index < inputs->operand_count; index++)
        if (!check_operand(job, inputs->operands[index], error))
            return false;
    return true;
}

/* Compressed data may need a block to show what they are. */
static struct file_kind kind_of_input(const char *input, struct source *source) {
    enum { COMPRESSED_BLOCK_BYTES = 1 << 18 };
    samepix_error unread;
    if (compression_of_content((struct bytes){source->next, source->available}))
        source_fill(source, COMPRESSED_BLOCK_BYTES, &unread);
    struct stream start = {source->next, .size = (int64_t)source->available};
    return kind_of_stream(input, &start);
}

/* Whether an input is an image or a shard shows only in its first bytes, and a pipe gives those just once. */
static bool peek(struct job *job, samepix_error *error) {
    struct input_request *inputs = &job->request.reading.inputs;
    struct source *source = &job->peeked;
    if (job->sink || inputs->list || inputs->operand_count != 1 || is_folder(inputs->operands[0]))
        return true;
    const char *input = inputs->operands[0];
    if (!source_open(source, input, error) || !source_fill(source, PROBE_BYTES, error))
        return fail_in(error, input_name(input));
    const struct file_kind kind = kind_of_input(input, source);
    job->has_one_image = !kind.container;
    inputs->opened = source;
    const struct annotation_type *type =
        kind.format || kind.container
            ? NULL
            : annotation_probe(input, (struct bytes){source->next, source->available});
    if (type)
        return fail(error, SAMEPIX_BAD_INPUT, "%.300s: it holds %s; give the dataset's folder as the input",
                    input_name(input), type->title);
    /* The decoder names unread formats of images itself. */
    if (!kind.container && kind.unread && !is_image_extension(extension_of(input)) &&
        !unread_image_of_content(source->next, source->available))
        return fail(error, SAMEPIX_BAD_INPUT, "%.300s: it is %s, which samepix does not read",
                    input_name(input), kind.unread);
    return !output_is_input(job->output, input) ||
           fail(error, SAMEPIX_BAD_REQUEST, "%.300s: the output is the input; choose another name",
                job->output);
}

static bool blame_output(const struct job *job, samepix_error *error) {
    return !is_standard_stream(job->output) && fail_in(error, job->output);
}

static bool check_streams(const struct job *job, samepix_error *error) {
    const struct request *request = &job->request;
    if (!is_standard_stream(job->output) || request->whole.preview || request->is_dry)
        return true;
    if (request->manifest && is_standard_stream(request->manifest))
        return fail(error, SAMEPIX_BAD_REQUEST,
                    "only one of the output, --manifest and --json can have standard output");
    return request->format == FORMAT_TXT || !isatty(STDOUT_FILENO) ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "binary data is not written to a terminal; give -o FILE, a pipe, or --format txt");
}

/* One image behaves alike whatever it goes to: its output is replaced, and its failure is the run's. */
static bool choose_output(struct job *job, samepix_error *error) {
    struct request *request = &job->request;
    struct input_request *inputs = &request->reading.inputs;
    if (job->sink) {
        job->writes_stream = true;
        job_name_outputs(job);
        return true;
    }
    if (!check_streams(job, error) || !sink_choose(job, job->has_one_image, error))
        return blame_output(job, error);
    job->is_lone =
        job->has_one_image && !request->shard_size && !request->part.count && !inputs->shards.embedding;
    job->totals.shown.is_one_image = job->is_lone ? SAMEPIX_ON : SAMEPIX_OFF;
    request->overwrite |= job->is_lone;
    job->stops =
        request->on_error ? request->on_error == ON_ERROR_STOP : job->is_lone || job_holds(job, HOLDS_ROWS);
    inputs->is_lone = job->is_lone && job_holds(job, ONE_SAMPLE) && !request->resume && !request->labels &&
                      !whole_options_are_used(&request->whole);
    if (inputs->opened && !inputs->is_lone && !is_standard_stream(*inputs->operands) &&
        file_size(*inputs->operands) >= 0)
        inputs->opened = NULL;
    job_name_outputs(job);
    return true;
}

/* A job goes on with the releases and the defaults that it began with. */
static bool take_stored_settings(struct job *job, samepix_error *error) {
    json_t *header = siblings_find_header(job), *settings = json_object_get(header, "settings");
    const bool done = !header || options_take_stored_releases(&job->request.options, settings, error);
    job->request.options.releases.is_frozen |= json_object_get(settings, OLD_DEFAULTS_SETTING) != NULL;
    json_decref(header);
    return done;
}

bool job_open(struct job *job, samepix_error *error) {
    struct request *request = &job->request;
    job->journal = NO_JOURNAL;
    job->output = job->call->output ? job->call->output : "-";
    if (!take_options(job, error))
        return false;
    const bool may_go_on = request->resume || (request->part.count > 1 && !request->overwrite);
    if ((!may_go_on && !options_finish(&request->options, error)) || !take_operands(job, error) ||
        !peek(job, error) || !choose_output(job, error) ||
        (may_go_on && !(take_stored_settings(job, error) && options_finish(&request->options, error))) ||
        !make_recipes(job, error))
        return false;
    sample_tally_init(&job->totals.tally, &job->recipe);
    for (int index = 0; index < job->recipe.warning_count; index++)
        job_tell(job, SAMEPIX_EVENT_WARNING, NULL, job->recipe.warnings[index]);
    return (sink_check_request(job, error) || blame_output(job, error)) &&
           (!(request->workers.device.on_cuda || job->is_lone) ||
            (job->device = workers_open_device(&request->workers, error)));
}

void job_free(struct job *job) {
    journal_close(&job->journal);
    json_decref(job->header);
    earlier_free(&job->earlier);
    hash_map_free(&job->input_inodes);
    hash_map_free(&job->notices);
    pairing_close(&job->pairing);
    dataset_close(&job->dataset);
    source_free(&job->peeked);
    expansion_free(&job->operands);
    device_close(job->device);
}
