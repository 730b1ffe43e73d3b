#include "diagnose/compare/tensor_files/tensor_file.h"

#include <stdio.h>

#include "base/io/json.h"
#include "base/io/path.h"
#include "codecs/tensor/npy.h"
#include "dataset/containers/container.h"
#include "diagnose/compare/difference.h"
#include "diagnose/compare/tensor_files/pickle.h"

enum { LENGTH_BYTES = 8, MAX_HEADER_BYTES = 4 << 20, NAME_BYTES = 256, LISTED_BYTES = 120 };

/* Picks one of a file's tensors as they go by. */
struct choice {
    const char *wanted;
    int count;
    bool is_named; /* the one that is held has the wanted or the usual name */
    char names[LISTED_BYTES];
};

struct reading {
    struct bytes file;
    struct decode_options options;
    struct choice choice;
    struct stream stream;
    struct contents contents;
    struct buffer member, npy; /* the second gets the chosen tensor */
    bool is_bf16;              /* which .npy lacks, so that it has the bits as u16 */
    samepix_error *error;
};

bool names_raw_tensor(const char *path) {
    return has_extension_among(path, (const char *const[]){".raw", ".bin", NULL});
}

bool names_tensor(const char *path) {
    return names_raw_tensor(path) ||
           has_extension_among(path,
                               (const char *const[]){".npy", ".npz", ".pt", ".pth", ".safetensors", NULL});
}

static bool is_zip(struct bytes start) {
    return has_magic(start.data, start.size, 0, "PK\3\4");
}

static bool is_old_torch_file(struct bytes start) {
    return has_magic(start.data, start.size, 0, "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46");
}

bool is_tensor_file(struct bytes start) {
    return is_zip(start) || is_old_torch_file(start) ||
           (has_magic(start.data, start.size, LENGTH_BYTES, "{") &&
            READ_AS(uint64_t, start.data) - 2 <= MAX_HEADER_BYTES);
}

/* Whether to hold this one in place of any before it. One with no name goes by its place. */
static bool choice_offer(struct choice *choice, struct bytes name, int rank) {
    char place[16];
    if (rank < 2)
        return false;
    snprintf(place, sizeof place, "%d", choice->count);
    name = name.size ? name : bytes_of_text(place);
    const size_t length = strlen(choice->names);
    snprintf(choice->names + length, sizeof choice->names - length, "%s%.*s", length ? ", " : "",
             (int)MIN(name.size, LISTED_BYTES), name.data);
    const bool is_named = bytes_equal(name, bytes_of_text(choice->wanted ? choice->wanted : "pixel_values"));
    choice->is_named |= is_named;
    return !choice->count++ || is_named;
}

static bool choice_check(const struct choice *choice, samepix_error *error) {
    if (!choice->count)
        return fail(error, SAMEPIX_BAD_INPUT, "it holds no tensor of two or more axes");
    return choice->is_named || (choice->count == 1 && !choice->wanted) ||
           fail(error, SAMEPIX_BAD_INPUT, "name one of its tensors with --tensor: %s", choice->names);
}

/* Writes the header, and makes room for `bytes` of data. */
static bool start_npy(struct reading *reading, struct tensor tensor, size_t *bytes) {
    if (!tensor.type)
        return fail(reading->error, SAMEPIX_UNAVAILABLE,
                    "samepix lacks the tensor's type; save it as float32");
    if (!tensor_bytes(&tensor, bytes) ||
        *bytes / type_size(tensor.type) / 4 > (size_t)reading->options.max_pixels)
        return fail(reading->error, SAMEPIX_TOO_LARGE,
                    "a tensor of shape %s is more than --max-pixels allows", shape_text(&tensor).text);
    if (!*bytes)
        return fail(reading->error, SAMEPIX_BAD_INPUT, "the tensor is empty");
    reading->is_bf16 = tensor.type == SAMEPIX_BF16;
    tensor.type = reading->is_bf16 ? SAMEPIX_U16 : tensor.type;
    return npy_write_header(&tensor, &reading->npy, reading->error);
}

static bool take_safetensor(struct reading *reading, const json_t *entry, struct bytes data) {
    const json_t *shape = json_object_get(entry, "shape"), *offsets = json_object_get(entry, "data_offsets");
    const char *type_name = json_string_value(json_object_get(entry, "dtype"));
    const uint64_t start = (uint64_t)json_integer_value(json_array_get(offsets, 0)),
                   end = (uint64_t)json_integer_value(json_array_get(offsets, 1));
    struct tensor tensor = {.rank = (int)json_array_size(shape)};
    int type;
    size_t bytes;
    if (tensor.rank > MAX_RANK)
        return fail(reading->error, SAMEPIX_BAD_INPUT, "the tensor has more than %d axes", MAX_RANK);
    if (type_name && name_find(type_names, type_name, &type))
        tensor.type = (samepix_type)type;
    for (int axis = 0; axis < tensor.rank; axis++)
        tensor.dims[axis] = MAX(json_integer_value(json_array_get(shape, (size_t)axis)), 0);
    return start_npy(reading, tensor, &bytes) &&
           (start <= end && end <= data.size && end - start == bytes
                ? buffer_append(&reading->npy, data.data + start, bytes, reading->error)
                : fail(reading->error, SAMEPIX_BAD_INPUT,
                       "the file is truncated, or its offsets do not fit the tensor's shape"));
}

static bool read_safetensors(struct reading *reading) {
    const size_t length = READ_AS(uint64_t, reading->file.data), rest = reading->file.size - LENGTH_BYTES;
    const uint8_t *text = reading->file.data + LENGTH_BYTES;
    json_error_t fault = {.line = -1};
    if (length > rest)
        return fail(reading->error, SAMEPIX_BAD_INPUT, "the file is truncated in its safetensors header");
    json_t *header = json_loadb((const char *)text, length, 0, &fault), *entry, *chosen = NULL;
    const char *name;
    if (!header)
        return fault.line < 0 || json_error_code(&fault) == json_error_out_of_memory
                   ? fail_memory(reading->error)
                   : fail(reading->error, SAMEPIX_BAD_INPUT, "its safetensors header is not JSON");
    json_object_foreach (header, name, entry) {
        if (choice_offer(&reading->choice, bytes_of_text(name),
                         (int)json_array_size(json_object_get(entry, "shape"))))
            chosen = entry;
    }
    const bool done = choice_check(&reading->choice, reading->error) &&
                      take_safetensor(reading, chosen, (struct bytes){text + length, rest - length});
    json_decref(header);
    return done;
}

/* torch puts all members in one folder, of any name. */
static const struct entry *find_member(const struct reading *reading, const char *name) {
    size_t count;
    const struct entry *entries = contents_entries(&reading->contents, &count);
    for (size_t index = 0; index < count; index++) {
        const char *own = contents_text(&reading->contents, entries[index].name);
        if (entries[index].kind != ENTRY_FOLDER && own && strchr(own, '/') &&
            !strcmp(strchr(own, '/') + 1, name))
            return &entries[index];
    }
    return NULL;
}

static bool load_member(struct reading *reading, const struct entry *entry, struct buffer *output) {
    output->size = 0;
    return container_load(&zip_container, &reading->stream, &reading->contents, entry, output,
                          reading->error);
}

/* Copies a view of the storage in `member`, in C order. */
static bool gather(struct reading *reading, const struct pickled_tensor *view) {
    const struct tensor *tensor = &view->tensor;
    size_t bytes;
    if (!start_npy(reading, *tensor, &bytes))
        return false;
    const size_t size = type_size(tensor->type);
    double last = (double)view->offset;
    for (int axis = 0; axis < tensor->rank; axis++)
        last += (double)(tensor->dims[axis] - 1) * (double)view->strides[axis];
    if ((last + 1) * (double)size > (double)reading->member.size)
        return fail(reading->error, SAMEPIX_BAD_INPUT, "the tensor reaches past the end of its storage");
    if (!buffer_reserve(&reading->npy, reading->npy.size + bytes, reading->error))
        return false;
    for (int64_t index = 0; index < (int64_t)(bytes / size); index++, reading->npy.size += size) {
        int64_t from = view->offset, rest = index;
        for (int axis = tensor->rank; axis-- > 0; rest /= tensor->dims[axis])
            from += rest % tensor->dims[axis] * view->strides[axis];
        memcpy(reading->npy.data + reading->npy.size, reading->member.data + (size_t)from * size, size);
    }
    return true;
}

static bool take_pickled(struct reading *reading, const struct buffer *tensors) {
    const struct pickled_tensor *all = (const struct pickled_tensor *)(const void *)tensors->data;
    struct pickled_tensor chosen = {.storage = bytes_of_text("")};
    for (size_t index = 0; index < tensors->size / sizeof *all; index++)
        if (choice_offer(&reading->choice, all[index].name, all[index].tensor.rank))
            chosen = all[index];
    if (!choice_check(&reading->choice, reading->error))
        return false;
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "data/%.*s", (int)chosen.storage.size, chosen.storage.data);
    const struct entry *storage = find_member(reading, name), *order = find_member(reading, "byteorder");
    if (order && order->size != (int64_t)strlen("little"))
        return fail(reading->error, SAMEPIX_UNAVAILABLE, "it is big-endian; save the tensor as .npy");
    return storage ? load_member(reading, storage, &reading->member) && gather(reading, &chosen)
                   : fail(reading->error, SAMEPIX_BAD_INPUT, "it lacks the member %.80s", name);
}

static bool read_torch(struct reading *reading, const struct entry *entry) {
    struct buffer pickle = {0}, tensors = {0};
    const bool done = load_member(reading, entry, &pickle) &&
                      pickle_find_tensors(bytes_of_buffer(&pickle), &tensors, reading->error) &&
                      take_pickled(reading, &tensors);
    buffer_free(&pickle);
    buffer_free(&tensors);
    return done;
}

static bool read_npz(struct reading *reading) {
    size_t count;
    const struct entry *entries = contents_entries(&reading->contents, &count), *chosen = NULL;
    for (size_t index = 0; index < count; index++) {
        const char *name = contents_text(&reading->contents, entries[index].name);
        if (entries[index].kind == ENTRY_FOLDER || !name || format_of_path(name) != FORMAT_NPY)
            continue;
        struct source source = {0};
        struct npy_header header;
        if (!load_member(reading, &entries[index], &reading->member))
            return false;
        source_open_memory(&source, reading->member.data, reading->member.size);
        if (!npy_read_any_header(&source, &header, reading->error))
            return false;
        if (choice_offer(&reading->choice,
                         (struct bytes){(const uint8_t *)name, strlen(name) - strlen(".npy")},
                         header.tensor.rank))
            chosen = &entries[index];
    }
    return choice_check(&reading->choice, reading->error) && load_member(reading, chosen, &reading->npy);
}

static bool read_zip(struct reading *reading) {
    reading->stream = (struct stream){reading->file.data, .size = (int64_t)reading->file.size};
    if (!zip_container.list_files(&reading->stream, &(struct shard_options){0}, &reading->contents,
                                  reading->error))
        return false;
    const struct entry *pickle = find_member(reading, "data.pkl");
    return pickle ? read_torch(reading, pickle) : read_npz(reading);
}

bool held_read_tensor(struct held_image *held, struct bytes file, const char *name,
                      struct decode_options options, samepix_error *error) {
    struct reading reading = {file, options, {name}, .error = error};
    struct source npy = {0};
    if (is_old_torch_file(file))
        return fail(error, SAMEPIX_UNAVAILABLE,
                    "this is the format of torch before 1.6; load it, and save it again with torch.save()");
    bool done = is_zip(file) ? read_zip(&reading) : read_safetensors(&reading);
    source_open_memory(&npy, reading.npy.data, reading.npy.size);
    done = done && held_decode(held, &npy, options, 1, error);
    if (reading.is_bf16)
        held->image.picture.shape.type = SAMEPIX_BF16;
    contents_free(&reading.contents);
    buffer_free(&reading.member);
    buffer_free(&reading.npy);
    return done;
}

/* The layout that is much the nearer to `like`, or else the smoother. */
static bool settle_layout(struct held_image *held, const struct image *like, samepix_error *error) {
    bool is_taken;
    const double before = difference_of(like, &held->image, 1).total;
    if (!held_take_other_layout(held, INFINITY, &is_taken, error))
        return false;
    const double after = difference_of(like, &held->image, 1).total;
    return after < before / 4 ||
           held_take_other_layout(held, before < after / 4 ? INFINITY : 1, &is_taken, error);
}

bool held_read_raw(struct held_image *held, struct bytes file, const struct image *like, enum layout layout,
                   samepix_error *error) {
    const samepix_type types[] = {like->picture.shape.type, SAMEPIX_U8, SAMEPIX_F16, SAMEPIX_F32,
                                  SAMEPIX_F64};
    const size_t samples = image_sample_count(like);
    size_t index = 0;
    while (index < COUNT_OF(types) && samples * type_size(types[index]) != file.size)
        index++;
    if (index == COUNT_OF(types))
        return fail(
            error, SAMEPIX_BAD_INPUT,
            "a raw file takes the other's shape, but its %zu bytes are not %zu samples of 1, 2, 4 or 8; "
            "save it as .npy",
            file.size, samples);
    struct image image = {
        {.shape = like->picture.shape, .model = model_for_channels(like->picture.shape.channels)},
        like->count,
        like->rank,
        false,
        file.data};
    image.picture.shape.type = types[index];
    held->format = FORMAT_RAW;
    held->warning = NULL;
    bool is_taken;
    return held_copy(held, &image, error) &&
           (!layout ? settle_layout(held, like, error)
                    : layout == LAYOUT_HWC || held_take_other_layout(held, INFINITY, &is_taken, error));
}
