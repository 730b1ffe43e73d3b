/* The names of what a job writes. */
#include <inttypes.h>
#include <stdio.h>

#include "dataset/job/job.h"

enum { DEFAULT_DIGITS = 5 };

struct numbering {
    struct path prefix, suffix;
    int digits; /* negative if the prefix is the whole name */
};

/* Finds %d or %0Nd in the last component. Returns its start, or NULL. */
static const char *find_pattern(const char *path, int *digits, const char **after) {
    for (const char *at = base_name(path); (at = strchr(at, '%')); at++) {
        const bool is_padded = at[1] == '0' && at[2] >= '1' && at[2] <= '9';
        if (at[is_padded ? 3 : 1] == 'd') {
            *digits = is_padded ? at[2] - '0' : 0;
            *after = at + (is_padded ? 4 : 2);
            return at;
        }
    }
    return NULL;
}

/* With no pattern in `path`, the number of one of `count` parts, or with a negative count of a shard, comes
 * before the extension. */
static struct numbering numbering_of(const char *path, int32_t count) {
    const char *extension = extension_of(path), *after;
    int digits;
    const char *pattern = find_pattern(path, &digits, &after);
    if (pattern)
        return (struct numbering){path_of("%.*s", (int)(pattern - path), path), path_of("%s", after), digits};
    if (!count)
        return (struct numbering){path_of("%s", path), .digits = -1};
    return (struct numbering){path_of("%.*s-", (int)(extension - path), path),
                              count > 0 ? path_of("-of-%05d%s", count, extension) : path_of("%s", extension),
                              DEFAULT_DIGITS};
}

static struct path with_number(const char *prefix, int digits, int64_t number, const char *suffix) {
    return digits < 0 ? path_of("%s", prefix) : path_of("%s%0*" PRId64 "%s", prefix, digits, number, suffix);
}

struct path numbered_path(const char *path, int64_t number, int32_t count) {
    const struct numbering names = numbering_of(path, count);
    return with_number(names.prefix.text, names.digits, number, names.suffix.text);
}

static void name_segments(struct job *job) {
    const struct request *request = &job->request;
    const int32_t count = request->shard_size ? -1 : request->part.count;
    const struct numbering names = numbering_of(job->output, job->writes_stream ? 0 : count);
    job->prefix = names.prefix;
    job->suffix = names.suffix;
    job->digits = names.digits;
}

struct path job_hidden_file(const struct job *job, const char *suffix) {
    return hidden_beside(job_holds(job, MIRRORS) ? path_of("%stree", job->prefix.text).text : job->output,
                         suffix);
}

/* One file has one name there, however its path is spelt. */
struct path name_in_state(const struct job *job, const char *path) {
    const size_t length = folder_bytes(job->prefix.text).size;
    if (!strncmp(path, job->prefix.text, length) && path[length] != '/' && !strstr(path + length, "./") &&
        !strstr(path + length, "//"))
        return path_of("%s", path + length);
    return path_from(
        job->state_folder.text,
        normal_path(*path == '/' ? path : path_of("%s/%s", job->current_folder.text, path).text).text);
}

struct path path_from_state(const struct job *job, const char *name) {
    return path_of("%.*s%s", *name == '/' ? 0 : (int)folder_bytes(job->prefix.text).size, job->prefix.text,
                   name);
}

struct path side_file_path(const struct job *job, const json_t *file) {
    return json_object_get(file, "name") ? path_from_state(job, json_get_path(file, "name").text)
                                         : json_get_path(file, "path");
}

void job_name_outputs(struct job *job) {
    const struct request *request = &job->request;
    const char *output = job->output;
    const bool is_tree = job_holds(job, MIRRORS);
    job->digits = -1;
    job->prefix = path_of("%s%s", output, is_tree && *base_name(output) ? "/" : "");
    if (job_holds(job, IN_SEGMENTS))
        name_segments(job);

    char state[40] = "state";
    if (request->part.count)
        snprintf(state, sizeof state, "%d-of-%d.state", request->part.index, request->part.count);
    if ((!job->is_lone || request->resume) && !job->writes_stream && !job_holds(job, ONLY_DRAWS)) {
        job->state = job_hidden_file(job, state);
        job->state_folder = absolute_path(folder_of(job->state.text).text);
        job->current_folder = absolute_path(".");
    }
    if (*job->state.text && request->part.count > 1 && !request->is_dry)
        job->listing = job_hidden_file(job, "listing.state");
    job->manifest = numbered_path(request->manifest ? request->manifest : "", request->part.index, 0);
}

/* Takes a part of a segment's name off the start of `*name`. */
static bool take_start(const struct job *job, const char *part, const char **name) {
    const char *bucket = job_names_buckets(job) ? strstr(part, BUCKET_PATTERN) : NULL;
    const size_t length = bucket ? (size_t)(bucket - part) : strlen(part);
    if (strncmp(*name, part, length) != 0)
        return false;
    *name += length;
    const size_t size = bucket ? strspn(*name, "0123456789x") : 0;
    *name += size;
    return !bucket || (size && take_start(job, bucket + strlen(BUCKET_PATTERN), name));
}

static bool is_segment_name(const struct job *job, const char *name) {
    if (!take_start(job, base_name(job->prefix.text), &name))
        return false;
    const size_t digits = job->digits < 0 ? 0 : strspn(name, "0123456789");
    name += digits;
    return (job->digits < 0 || digits >= (size_t)MAX(job->digits, 1)) &&
           take_start(job, job->suffix.text, &name) && !*name;
}

bool job_excludes(const void *context, const struct stat *folder, const char *name) {
    const struct job *job = context;
    struct stat own;
    const bool may_be_own =
        name ? job_holds(job, IN_SEGMENTS) && is_segment_name(job, name) : job_holds(job, MIRRORS);
    return (may_be_own && !stat(folder_of(job->prefix.text).text, &own) && is_same_inode(folder, &own)) ||
           (!name && pairing_excludes(&job->request.whole, folder));
}

/* Where part `index` starts, among `total` things. */
static size_t part_start(const struct job *job, size_t total, int32_t index) {
    return total * (size_t)index / (size_t)MAX(job->request.part.count, 1);
}

static size_t start_of_shard(const struct job *job, size_t place) {
    size_t index = 0;
    while (place--)
        index = segment_of(job, index).end;
    return index;
}

/* Parts take whole shards, so that together they write just what one run would. */
void job_choose_part(struct job *job) {
    const bool has_shards = job->request.shard_size;
    size_t units = has_shards ? 0 : job->dataset.count;
    for (size_t index = 0; has_shards && index < job->dataset.count; index = segment_of(job, index).end)
        units++;
    const size_t first = part_start(job, units, job->request.part.index),
                 end = part_start(job, units, job->request.part.index + 1);
    job->first = has_shards ? start_of_shard(job, first) : first;
    job->end = has_shards ? start_of_shard(job, end) : end;
}

/* All the samples of that one's bucket, with the number of their first shard. */
static struct segment bucket_of(const struct job *job, size_t index) {
    const struct bucket_list *buckets = &job->buckets;
    const size_t size = buckets->count && !job_names_buckets(job) ? (size_t)job->request.shard_size : 0;
    struct segment all = {.end = job->dataset.count};
    for (int bucket = 0; bucket < buckets->count && (!bucket || index >= all.end); bucket++) {
        const size_t first = bucket ? all.end : 0;
        all = (struct segment){all.number + (int64_t)(size ? DIVIDE_UP(first - all.first, size) : 0), first,
                               buckets->at[bucket].end, buckets->at[bucket].size};
    }
    return all;
}

struct segment segment_of(const struct job *job, size_t index) {
    const size_t size = (size_t)job->request.shard_size;
    const struct segment all = bucket_of(job, size ? index : MAX(MIN(index, job->end - 1), job->first));
    if (!size)
        return (struct segment){job->request.part.index, MAX(all.first, job->first), MIN(all.end, job->end),
                                all.bucket};
    const size_t place = (index - all.first) / size, first = all.first + place * size;
    return (struct segment){all.number + (int64_t)place, first, MIN(first + size, all.end), all.bucket};
}

/* A name that lacks the pattern gets the bucket before its extension. */
static struct path with_bucket(const struct job *job, struct path path, struct extent bucket) {
    if (!job_names_buckets(job))
        return path;
    const char *pattern = strstr(base_name(path.text), BUCKET_PATTERN),
               *at = pattern ? pattern : extension_of(path.text);
    return path_of("%.*s%s%dx%d%s", (int)(at - path.text), path.text, pattern ? "" : "-", bucket.width,
                   bucket.height, at + (pattern ? strlen(BUCKET_PATTERN) : 0));
}

struct path segment_path(const struct job *job, struct segment segment) {
    return with_bucket(job, with_number(job->prefix.text, job->digits, segment.number, job->suffix.text),
                       segment.bucket);
}

struct path labels_path(const char *stack) {
    return path_of("%.*s.labels.npy", (int)(extension_of(stack) - stack), stack);
}

struct path mask_stack_path(const struct job *job, struct segment segment) {
    const struct request *request = &job->request;
    const struct path stack = segment_path(job, segment);
    return request->whole.masks_output
               ? with_bucket(job,
                             numbered_path(request->whole.masks_output, segment.number,
                                           request->shard_size ? -1 : request->part.count),
                             segment.bucket)
               : path_of("%.*s.masks.npy", (int)(extension_of(stack.text) - stack.text), stack.text);
}

static bool suits_every_picture(const struct recipe *recipe) {
    for (const struct name *name = image_format_names; name->text; name++) {
        const enum format format = (enum format)name->value;
        if (format_is_picture(format) && recipe_default_format(recipe, format) != format_for_writing(format))
            return false;
    }
    return true;
}

enum format tree_format(const struct job *job, enum format input) {
    if (job->request.image_format || !job_holds(job, MIRRORS))
        return job->request.image_format;
    /* A name is kept whenever the file's own format will do, whatever that turns out to be. */
    if (format_for_writing(input) == input && suits_every_picture(&job->recipe))
        return FORMAT_UNKNOWN;
    return recipe_default_format(&job->recipe, format_is_image(input) ? input : FORMAT_NPY);
}

struct path mirrored_path(const struct job *job, const char *name, enum format format) {
    if (!format || format == format_of_path(name))
        return path_of("%s%s", job->prefix.text, name);
    return path_of("%s%.*s.%s", job->prefix.text, (int)stem_length(name), name, format_extension(format));
}

struct path output_path(const struct job *job, size_t index) {
    if (!job_holds(job, MIRRORS))
        return segment_path(job, segment_of(job, index));
    const struct item *item = &job->dataset.items[index];
    const enum format format = item_format(job, item);
    return mirrored_path(job, dataset_mirrored_name(&job->dataset, index).text,
                         !format && item_is_numbered(item) ? item->format : format);
}

struct path sample_key(const struct job *job, size_t index) {
    const struct item *sample = &job->dataset.items[index];
    const char *member = dataset_key_member(&job->dataset, index);
    struct path key = member ? confined_name(member) : dataset_mirrored_name(&job->dataset, index);
    char *name = key.text + (base_name(key.text) - key.text);
    key.text[member ? (size_t)(name - key.text) + strcspn(name, ".") : stem_length(key.text)] = '\0';
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '_';
    /* WebDataset takes a first component such as __name__ for metadata, and drops it. */
    const size_t length = strcspn(key.text, "/");
    if (key.text[length] && length >= 4 && !strncmp(key.text, "__", 2) &&
        !strncmp(key.text + length - 2, "__", 2))
        key.text[length - 1] = '-';
    return sample->key_suffix ? path_of("%s~%" PRIu32, key.text, sample->key_suffix) : key;
}

struct path member_extension(const struct dataset *dataset, size_t index, enum format format) {
    const struct item *sample = &dataset->items[index];
    const char *member = dataset_key_member(dataset, index);
    const char *field = member ? strchr(base_name(member), '.') + 1 : "";
    if (member && (sample->format == format || !is_image_extension(extension_of(member))))
        return path_of("%s", field);
    const char *dot = strrchr(field, '.');
    return path_of("%.*s%s", dot ? (int)(dot + 1 - field) : 0, field, codec_of(format)->extension);
}
