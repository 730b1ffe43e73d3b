/* Where the parts of a sample go, and the files of the set. */
#include "dataset/job/job.h"

static const struct path no_path = {""};

/* The image's place in its output, without an extension. */
static struct path image_stem(const struct job *job, size_t index) {
    if (job_has_keys(job))
        return sample_key(job, index);
    const bool is_named = job_holds(job, ONE_SAMPLE) && !job->writes_stream;
    struct path name =
        is_named ? path_of("%s", base_name(job->output)) : dataset_mirrored_name(&job->dataset, index);
    name.text[stem_length(name.text)] = '\0';
    return name;
}

/* A slash in a field's name makes no folder. */
static struct path with_field(const char *stem, size_t length, const char *field) {
    struct path path = path_of("%.*s.%s", (int)length, stem, field);
    for (char *slash = path.text + MIN(length, strlen(path.text)); (slash = strchr(slash, '/'));)
        *slash = '_';
    return path;
}

struct path sibling_path(const struct job *job, size_t index, const char *field) {
    const struct path path = output_path(job, index);
    const size_t name = folder_bytes(path.text).size;
    return with_field(path.text,
                      job_holds(job, MIRRORS) && dataset_key_member(&job->dataset, index)
                          ? name + strcspn(path.text + name, ".")
                          : sample_stem_length(&job->dataset.request.inputs.shards, path.text),
                      field);
}

static struct path joined(const char *folder, const char *name) {
    return path_of("%s%s%s", folder, *base_name(folder) ? "/" : "", name);
}

static struct path path_in(const struct job *job, const char *folder, size_t index, const char *field) {
    if (job_holds(job, ONE_SAMPLE) && format_of_path(folder) && !is_folder(folder))
        return path_of("%s", folder);
    const struct path stem = joined(folder, image_stem(job, index).text);
    return with_field(stem.text, strlen(stem.text), field);
}

/* A picture's field ends in its extension, except in a record. */
struct path part_field(const struct job *job, const struct part *part) {
    const struct path dotted = path_of(".%s", part->field);
    const char *extension = extension_of(dotted.text);
    const bool needs_extension = !job_holds(job, HOLDS_FIELDS) || job_has_keys(job);
    if ((part->role != ROLE_MASK && part->role != ROLE_IMAGE) || !part->format ||
        format_of_path(extension) == part->format || (!is_image_extension(extension) && !needs_extension))
        return path_of("%s", part->field);
    const int kept =
        (int)(is_image_extension(extension) ? extension - dotted.text : (ptrdiff_t)strlen(dotted.text));
    return path_of("%s", path_of("%.*s.%s", kept, dotted.text, format_extension(part->format)).text + 1);
}

bool writes_whole_catalog(const struct job *job, const struct side_file *side) {
    return side && side->catalog &&
           (job->request.whole.annotations_output || (!side->is_named && job_holds(job, MIRRORS)));
}

static bool has_several(const struct job *job, size_t index, const struct part *part) {
    const char *keys = job->request.whole.mask_keys;
    size_t count, alike = 0;
    for (const struct side_file *side = dataset_sides(&job->dataset, index, &count); count--; side++)
        alike += side->role == part->role && !side->catalog;
    return alike > 1 || (part->role == ROLE_MASK && keys && strchr(keys, ','));
}

struct path part_path(const struct job *job, size_t index, const struct part *part) {
    const struct whole_options *options = &job->request.whole;
    const struct side_file *side = part->side;
    const bool is_mask = part->role == ROLE_MASK, is_picture = is_mask || part->role == ROLE_IMAGE;
    const char *folder = is_mask                                    ? options->masks_output
                         : part->type && !part->type->is_incidental ? options->annotations_output
                                                                    : NULL;
    if ((is_mask && job->stacks_masks) || writes_whole_catalog(job, side))
        return no_path;
    if (folder)
        return path_in(job, folder, index,
                       has_several(job, index, part) ? part_field(job, part).text
                       : is_mask                     ? format_extension(part->format)
                                                     : annotation_extension(part->type));
    if (!job_holds(job, HOLDS_FILES))
        return no_path;
    const struct path path = side && side->tail && job_holds(job, MIRRORS)
                                 ? mirrored_path(job, confined_name(side->file->name).text,
                                                 is_picture ? part->format : FORMAT_UNKNOWN)
                                 : sibling_path(job, index, part_field(job, part).text);
    return part->type ? annotation_new_name(part->type, path.text, output_path(job, index).text) : path;
}

static bool lists_an_input(const struct catalog *catalog) {
    const size_t count = annotation_set_count(catalog->set);
    return !count || memchr(catalog->matches.is_used, true, count);
}

/* Each part of a job lists its own images. */
static struct path catalog_path(const struct job *job, const struct set_file *file) {
    const char *output = job->request.whole.annotations_output;
    const struct share part = job->request.part;
    if (!lists_an_input(file->catalog) || (!output && (!file->file || !job_holds(job, MIRRORS))))
        return no_path;
    if (output && (!file->file || !names_folder(output, true)))
        return numbered_path(output, part.index, part.count);
    const struct path path = joined(output ? output : job->prefix.text, confined_name(file->file->name).text);
    return part.count > 1 ? numbered_path(path.text, part.index, part.count) : path;
}

struct path set_file_path(const struct job *job, const struct set_file *file) {
    const char *output = job->request.whole.annotations_output;
    if (file->catalog)
        return catalog_path(job, file);
    if (!job_tells_ledger(job) || (file->type && file->type->scope == SCOPE_IMAGE))
        return no_path;
    if (file->is_of_annotations)
        return output && !job_holds(job, ONE_SAMPLE) ? joined(output, confined_name(file->file->name).text)
                                                     : no_path;
    return job_holds(job, MIRRORS) ? mirrored_path(job, confined_name(file->file->name).text, FORMAT_UNKNOWN)
                                   : no_path;
}

static bool ends_path(const char *path, const char *name) {
    const size_t start = strlen(path) - MIN(strlen(name), strlen(path));
    return !strcmp(path + start, name) && (!start || path[start - 1] == '/');
}

/* A name that lacks some of the input's folders still does. Any other would lead to the old image. */
struct path listed_image_name(const struct job *job, size_t index, const char *listed, enum format format) {
    if (job_has_keys(job))
        return path_of("%s.%s", sample_key(job, index).text,
                       member_extension(&job->dataset, index, format).text);
    if (!job_holds(job, HOLDS_FILES))
        return no_path;
    const struct path path = output_path(job, index), old = dataset_mirrored_name(&job->dataset, index);
    if (!listed || !job_holds(job, MIRRORS))
        return path_of("%s", base_name(path.text));
    const char *new = path.text + MIN(strlen(job->prefix.text), strlen(path.text));
    if (ends_path(old.text, listed))
        return path_of("%s", new + MIN(strlen(old.text) - strlen(listed), strlen(new)));
    /* One that leads there from its own file's folder, as ../images/a.jpg does, keeps its way. */
    return !strncmp(listed, "../", 3) || !strncmp(listed, "./", 2)
               ? path_of("%.*s%s", (int)folder_bytes(listed).size, listed, base_name(new))
               : path_of("%s", new);
}

bool segment_may_have_labels(const struct job *job, struct segment segment) {
    for (size_t index = segment.first; index < segment.end; index++)
        if (job->dataset.items[index].label != NO_LABEL || item_has_fields(&job->dataset.items[index]) ||
            (job->pairing.classes.is_sought && has_class_file(&job->dataset, index)))
            return true;
    return false;
}

bool job_each_side_output(const struct job *job, size_t index, path_visitor *visit, void *context) {
    size_t count;
    for (const struct side_file *side = dataset_sides(&job->dataset, index, &count); count--; side++) {
        struct part part = part_of_side(&job->pairing, index, side);
        if (side->role == ROLE_IMAGE)
            part.format = tree_format(job, part.format) ? tree_format(job, part.format) : part.format;
        const struct path path = part_path(job, index, &part);
        if (*path.text && !(side->is_repeat && job_holds(job, MIRRORS)) &&
            !visit(context, index, path.text, true))
            return false;
    }
    const struct segment segment = segment_of(job, index);
    if (!job_holds(job, IN_SEGMENTS) || job->writes_stream || index != segment.first)
        return true;
    return (!job->stacks_masks || visit(context, index, mask_stack_path(job, segment).text, false)) &&
           (!job_holds(job, HOLDS_ROWS) || !segment_may_have_labels(job, segment) ||
            visit(context, index, labels_path(segment_path(job, segment).text).text, false));
}
