#include "dataset/inputs/ledger.h"

#include <stdio.h>
#include <stdlib.h>

#include "dataset/annotations/annotations.h"
#include "dataset/common/hash_map.h"

bool ledger_add(struct ledger *ledger, enum ledger_kind kind, const char *path, const char *member,
                const char *text, samepix_error *error) {
    const struct ledger_line line = {kind, strdup(path), member ? strdup(member) : NULL, strdup(text)};
    if (!line.path || (member && !line.member) || !line.text ||
        !buffer_append(&ledger->storage, &line, sizeof line, error)) {
        free(line.path);
        free(line.member);
        free(line.text);
        return fail_memory(error);
    }
    ledger->lines = (struct ledger_line *)ledger->storage.data;
    ledger->count++;
    ledger->skipped += kind != LEDGER_WARNING;
    return true;
}

/* `unread` is what it is if it may hold images, and `why` finishes that sentence. */
static bool enter(struct ledger *ledger, const char *path, const char *member, const char *unread,
                  const char *why, bool is_companion, samepix_error *error) {
    if (!unread || is_companion) {
        ledger->passed_over++;
        ledger->companions += is_companion;
        return true;
    }
    char text[sizeof error->message];
    snprintf(text, sizeof text, "it is %s%s", unread, why);
    return ledger_add(ledger, LEDGER_UNREAD, path, member, text, error);
}

static uint64_t hash_stem(const char *path) {
    return hash_bytes(path, (size_t)(extension_of(path) - path), 0);
}

static bool enter_others(struct ledger *ledger, const struct inputs *inputs, samepix_error *error) {
    struct hash_map stems = {0};
    bool done = true;
    for (size_t index = 0; done && inputs->other_count && index < inputs->count; index++)
        if (inputs->at[index].format)
            done = hash_map_set(&stems, hash_stem(inputs->at[index].path), 0, error);
    for (size_t index = 0; done && index < inputs->other_count; index++) {
        const struct input *other = &inputs->others[index];
        if (!other->is_claimed)
            done = enter(ledger, input_file(other), input_member(other), other->unread,
                         other->lacks_class ? " outside the class folders that --labels dirs reads"
                         : other->member    ? ", which samepix does not read inside an archive"
                         : other->unread && !strcmp(other->unread, PARQUET_TABLE)
                             ? ", which needs the command of pip install 'samepix[parquet]', and its own "
                               "name as the input"
                             : ", which samepix does not read",
                         hash_map_get(&stems, hash_stem(other->path)) >= 0, error);
    }
    hash_map_free(&stems);
    return done;
}

/* The members of an archive that is read as a folder are among the inputs and the other files. */
static bool enter_shard(struct ledger *ledger, const struct shard *shard, bool is_folder,
                        samepix_error *error) {
    size_t count;
    const struct entry *entries = contents_entries(&shard->contents, &count);
    bool done = true;
    for (const struct entry *entry = entries; done && count--; entry++) {
        const char *name = contents_text(&shard->contents, entry->name);
        const char *text = contents_text(&shard->contents, entry->text);
        if (entry->kind == ENTRY_DAMAGE && is_folder)
            done = ledger_add(ledger, entry->number == SAMEPIX_UNAVAILABLE ? LEDGER_UNREAD : LEDGER_BROKEN,
                              shard->path, NULL, text, error);
        else if (entry->kind == ENTRY_LEFTOVER && !is_folder)
            done = enter(ledger, shard->path, name, text,
                         ", and no part of a sample; --archive files takes a tar as a folder of images",
                         false, error);
    }
    return done;
}

static int compare_lines(const void *left, const void *right) {
    const struct ledger_line *a = left, *b = right;
    int order = strcmp(a->path, b->path);
    order = order ? order : strcmp(a->member ? a->member : "", b->member ? b->member : "");
    return order ? order : strcmp(a->text, b->text);
}

bool ledger_add_inputs(struct ledger *ledger, const struct inputs *inputs,
                       const struct shard_options *options, samepix_error *error) {
    bool done = enter_others(ledger, inputs, error);
    for (size_t at = 0; done && at < inputs->remarks.size;) {
        const char *path = (const char *)inputs->remarks.data + at, *text = path + strlen(path) + 1;
        at += strlen(path) + strlen(text) + 2;
        done = ledger_add(ledger, LEDGER_WARNING, path, NULL, text, error);
    }
    for (const struct shard *shard = inputs->shelf.first; done && shard; shard = shard->next)
        if (shard->kind.container && !shard->is_left_out)
            done = enter_shard(ledger, shard, shard_is_folder(shard, options), error);
    if (ledger->count)
        qsort(ledger->lines, ledger->count, sizeof *ledger->lines, compare_lines);
    return done;
}

void ledger_free(struct ledger *ledger) {
    for (size_t index = 0; index < ledger->count; index++) {
        free(ledger->lines[index].path);
        free(ledger->lines[index].member);
        free(ledger->lines[index].text);
    }
    buffer_free(&ledger->storage);
    *ledger = (struct ledger){0};
}

struct path ledger_place(const struct ledger_line *line) {
    return path_of("%s%s%s", input_name(line->path), line->member ? ": " : "",
                   line->member ? line->member : "");
}

static struct path name_of_field(const struct field *field, const char *member) {
    const int key_length = member ? (int)(strchr(base_name(member), '.') + 1 - member) : 0;
    return path_of("%.*s%.*s", key_length, member ? member : "", (int)MIN(field->name.size, PATH_MAX),
                   field->name.size ? (const char *)field->name.data : "");
}

/* An array beside a picture is taken for its features, unless it is named as a mask or the like. */
static bool is_further_image(const struct fields *fields, const struct field *field, const char *member) {
    struct field rest = *field;
    struct bytes start = {0};
    if (field->kind != FIELD_BYTES || !field_next(&rest, &start))
        return false;
    const struct path name = name_of_field(field, member);
    enum format format = format_of_content(start.data, start.size);
    if (!format && member && format_is_image(format_of_path(name.text)))
        format = format_of_path(name.text);
    if (format)
        return format_is_picture(format) || count_label_words(field->name) ||
               format == format_of_content(fields->image.data, fields->image.size);
    return member ? unread_image_of_path(name.text) ||
                        (!is_plainly_no_image(name.text) && unread_image_of_content(start.data, start.size))
                  : unread_image_of_content(start.data, start.size) != NULL;
}

static bool holds_shapes(const struct field *field) {
    struct bytes content;
    const struct annotation_type *type = field_only_piece(*field, FIELD_BYTES, &content)
                                             ? annotation_probe(name_of_field(field, NULL).text, content)
                                             : NULL;
    return type && annotation_holds_shapes(type, content);
}

static void note_skipped(json_t **skipped, const struct field *field, const char *member, bool is_image) {
    json_t *entry = json_object();
    if (entry && !json_set_text(entry, member ? "member" : "field", name_of_field(field, member).text)) {
        json_decref(entry);
        entry = NULL;
    }
    json_put(
        &entry, "error",
        json_string(!is_image ? "the output has no place for annotations; --no-companions leaves them out"
                    : member  ? "another image has its key, and is the sample's; --archive files takes each "
                                "as a file, and --image-key chooses"
                              : "another image of the record is the sample's; --image-key chooses"));
    json_push(skipped, entry);
}

static bool note(json_t **notes, const char *key, json_t *value, samepix_error *error) {
    *notes = *notes ? *notes : json_object();
    json_put(notes, key, value);
    return *notes || fail_memory(error);
}

bool ledger_note_fields(struct fields *fields, const char *member, const struct shard_options *options,
                        struct carriage carriage, json_t **notes, samepix_error *error) {
    size_t count;
    const struct field *others = fields_others(fields, &count);
    json_t *skipped = NULL;
    int64_t images = 0, left = fields->label != NO_LABEL && !carriage.label;
    for (size_t index = 0; index < count; index++) {
        if (others[index].role == FIELD_HANDLED)
            continue;
        /* To name the image is to pass over the others knowingly. */
        const bool is_image = !options->image_key && is_further_image(fields, &others[index], member);
        if (!carriage.fields && !carriage.is_waived &&
            (is_image || (carriage.misses_shapes && holds_shapes(&others[index])))) {
            skipped = images++ ? skipped : json_array();
            note_skipped(&skipped, &others[index], member, is_image);
        } else {
            left += !carriage.fields;
        }
    }
    return (!images || note(notes, SKIPPED_FIELDS, skipped, error)) &&
           (!left || note(notes, LEFT_FIELDS, json_integer(left), error));
}
