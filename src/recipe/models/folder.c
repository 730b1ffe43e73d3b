#include "recipe/models/folder.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/io/path.h"
#include "base/io/source.h"
#include "base/io/text.h"

/* config.json can list tens of thousands of labels. */
enum { LARGEST_FILE = 64 << 20, LONGEST_NUMBER = 400 };
#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
static const char name_letters[] = WORD_LETTERS ".-/";

/* Whether Python's json module reads the word as a number, and Jansson does not. */
static bool is_python_number(const char *word, size_t length) {
    char *end;
    errno = 0;
    if (strcspn(word, ".eE") < length)
        return isinf(strtod(word, &end)) && end == word + length;
    (void)strtoll(word, &end, 10);
    return (errno == ERANGE && end == word + length) || (length == 3 && !strncmp(word, "NaN", length)) ||
           (length == 8U + (*word == '-') && !strncmp(word + (*word == '-'), "Infinity", 8));
}

/* Such numbers become texts, which only a setting that is read refuses. `json` ends with a NUL. */
static void quote_python_numbers(const char *json, struct text *quoted) {
    for (size_t length; *json; json += length) {
        const bool is_text = *json == '"';
        length = is_text ? 1 : MAX(strcspn(json, "\",:[]{} \t\r\n"), 1);
        while (is_text && json[length] && json[length] != '"')
            length += json[length] == '\\' && json[length + 1] ? 2 : 1;
        length += is_text && json[length];
        char word[LONGEST_NUMBER];
        (void)snprintf(word, sizeof word, "%.*s", (int)length, json);
        const char *quote = !is_text && is_python_number(word, strlen(word)) ? "\"" : "";
        text_add(quoted, "%s%.*s%s", quote, (int)length, json, quote);
    }
}

static json_t *load_python_json(struct bytes json, json_error_t *cause) {
    enum { FLAGS = JSON_DECODE_ANY | JSON_ALLOW_NUL };
    json_t *value = json_loadb((const char *)json.data, json.size, FLAGS, cause);
    if (value || !cause->text[0] || json_error_code(cause) == json_error_out_of_memory ||
        memchr(json.data, '\0', json.size))
        return value;
    char *copy = strndup((const char *)json.data, json.size);
    struct text quoted = {0};
    *cause = (json_error_t){0};
    if (copy)
        quote_python_numbers(copy, &quoted);
    value = copy && !quoted.failed ? json_loads(text_string(&quoted), FLAGS, cause) : NULL;
    text_free(&quoted);
    free(copy);
    return value;
}

bool parse_json_object(const char *text, size_t size, json_t **object, samepix_error *error) {
    json_error_t cause = {0};
    *object = load_python_json(
        without_byte_order_mark((struct bytes){(const uint8_t *)(size ? text : ""), size}), &cause);
    if (!*object && (!cause.text[0] || json_error_code(&cause) == json_error_out_of_memory))
        return fail_memory(error);
    if (!*object)
        return fail(error, SAMEPIX_BAD_REQUEST, "not JSON in UTF-8: line %d: %s", cause.line, cause.text);
    return json_is_object(*object) || fail(error, SAMEPIX_BAD_REQUEST, "not a JSON object");
}

static bool read_bytes(struct source *source, const char *path, samepix_error *error) {
    return source_open(source, path, error) && source_fill(source, LARGEST_FILE, error) &&
           (source->available < LARGEST_FILE ||
            fail(error, SAMEPIX_BAD_REQUEST, "too large to be a configuration file"));
}

static bool read_json(const char *path, json_t **object, samepix_error *error) {
    struct source source = {0};
    const bool done = read_bytes(&source, path, error) &&
                      parse_json_object((const char *)source.next, source.available, object, error);
    source_free(&source);
    return done;
}

/* A link that leads nowhere counts as there, so that it is an error. */
static bool exists(const char *path) {
    struct stat status;
    return !lstat(path, &status);
}

static bool read_if_there(const char *folder, const char *name, json_t **object, samepix_error *error) {
    const struct path path = path_of("%s/%s", folder, name);
    if (*object || !exists(path.text) || read_json(path.text, object, error))
        return true;
    error_prefix(error, "%s", name);
    return false;
}

bool is_timm_config(const json_t *file) {
    return json_object_get(file, "pretrained_cfg") ||
           (json_object_get(file, "architecture") && json_object_get(file, "input_size"));
}

bool is_open_clip_config(const json_t *file) {
    return json_object_get(file, "model_cfg") || json_object_get(file, "preprocess_cfg");
}

json_t *processor_settings(json_t *file) {
    json_t *nested = json_object_get(file, "image_processor");
    return nested ? nested : file;
}

const char *processor_type(const json_t *settings) {
    const char *type = json_string_value(json_object_get(settings, "image_processor_type"));
    return type ? type : json_string_value(json_object_get(settings, "feature_extractor_type"));
}

static bool read_class_file(const char *folder, struct model_files *files, samepix_error *error) {
    return processor_type(processor_settings(files->main)) || is_timm_config(files->main) ||
           is_open_clip_config(files->main) || read_if_there(folder, "config.json", &files->config, error);
}

/* Leaves `main` NULL if the folder has no such file. */
static bool read_folder(const char *folder, struct model_files *files, samepix_error *error) {
    if (!read_if_there(folder, "processor_config.json", &files->wrapper, error))
        return false;
    if (json_object_get(files->wrapper, "image_processor"))
        files->main = json_incref(files->wrapper);
    if (!read_if_there(folder, "preprocessor_config.json", &files->main, error))
        return false;
    files->has_open_clip_too = files->main && exists(path_of("%s/open_clip_config.json", folder).text);
    if (!read_if_there(folder, "open_clip_config.json", &files->main, error) ||
        !read_class_file(folder, files, error))
        return false;
    if (is_timm_config(files->config) && !files->main)
        files->main = json_incref(files->config);
    return true;
}

static bool read_file(const char *path, struct model_files *files, samepix_error *error) {
    const struct path folder = path_of("%.*s.", (int)(base_name(path) - path), path);
    if (!read_json(path, &files->main, error))
        return false;
    /* These two hold no settings themselves, so they stand for their folder. */
    const bool is_config = json_object_get(files->main, "model_type") && !is_timm_config(files->main);
    const bool is_wrapper = !strcmp(base_name(path), "processor_config.json");
    if (!is_config && !is_wrapper)
        return read_class_file(folder.text, files, error);
    json_decref(files->main);
    files->main = NULL;
    return read_folder(folder.text, files, error);
}

/* $NAME and ${NAME}, as the hub's own library reads them: one that is not set stays. */
static struct path with_variables_expanded(const char *text) {
    struct path expanded = {""};
    while (*text) {
        const bool is_braced = !strncmp(text, "${", 2);
        const char *name = text + 1 + is_braced;
        const size_t length = *text == '$' ? strspn(name, WORD_LETTERS) : 0;
        const char *value = length && (!is_braced || name[length] == '}')
                                ? getenv(path_of("%.*s", (int)length, name).text)
                                : NULL;
        expanded = value ? path_of("%s%s", expanded.text, value) : path_of("%s%c", expanded.text, *text);
        text = value ? name + length + is_braced : text + 1;
    }
    return expanded;
}

static struct path cache_folder(void) {
    static const char *const places[][2] = {{"HF_HUB_CACHE", ""},
                                            {"HUGGINGFACE_HUB_CACHE", ""},
                                            {"HF_HOME", "/hub"},
                                            {"XDG_CACHE_HOME", "/huggingface/hub"},
                                            {"HOME", "/.cache/huggingface/hub"}};
    const char *home = getenv("HOME");
    for (size_t index = 0; index < COUNT_OF(places); index++) {
        const char *value = getenv(places[index][0]);
        const bool from_home = value && home && !strncmp(value, "~/", 2);
        if (value && *value)
            return path_of("%s%s%s", from_home ? home : "", with_variables_expanded(value + from_home).text,
                           places[index][1]);
    }
    return path_of(".cache/huggingface/hub");
}

struct hub_name {
    struct path repository, revision;
};

static bool parse_hub_name(const char *text, struct hub_name *name) {
    if (!strncmp(text, "hf-hub:", 7) || !strncmp(text, "hf_hub:", 7))
        text += 7;
    const size_t length = strspn(text, name_letters);
    const char *revision = text[length] == '@' ? text + length + 1 : "main";
    *name = (struct hub_name){path_of("%.*s", (int)length, text), path_of("%s", revision)};
    const char *repository = name->repository.text;
    return length && !strchr("./-", text[0]) && text[length - 1] != '/' && !strstr(text, "..") &&
           strchr(repository, '/') == strrchr(repository, '/') &&
           strcmp(extension_of(repository), ".json") != 0 && (!text[length] || text[length] == '@') &&
           *revision && !revision[strspn(revision, name_letters)];
}

static struct path snapshot_of(const struct hub_name *name) {
    const char *text = name->repository.text, *slash = strchr(text, '/');
    const struct path cache = cache_folder();
    const struct path root =
        slash ? path_of("%s/models--%.*s--%s", cache.text, (int)(slash - text), text, slash + 1)
              : path_of("%s/models--%s", cache.text, text);
    struct path commit = name->revision;
    struct source reference = {0};
    samepix_error unread;
    if (read_bytes(&reference, path_of("%s/refs/%s", root.text, commit.text).text, &unread)) {
        commit = path_of("%.*s", (int)MIN(reference.available, 64),
                         reference.available ? (const char *)reference.next : "");
        commit.text[strspn(commit.text, "0123456789abcdef")] = '\0';
    }
    source_free(&reference);
    return path_of("%s/snapshots/%s", root.text, commit.text);
}

static bool read_cached(const struct hub_name *name, struct model_files *files, samepix_error *error) {
    const bool is_main = !strcmp(name->revision.text, "main");
    return read_folder(snapshot_of(name).text, files, error) &&
           (files->main ||
            fail(error, SAMEPIX_BAD_REQUEST,
                 "no such file or folder, and the Hugging Face cache has no image processor of that name; "
                 "to fetch one, run 'hf download %.120s%s%.64s --include \"*config.json\"'",
                 name->repository.text, is_main ? "" : " --revision ", is_main ? "" : name->revision.text));
}

bool model_files_read(const char *source, struct model_files *files, samepix_error *error) {
    struct hub_name name;
    *files = (struct model_files){0};
    if (is_model_text(source)) {
        const bool done = parse_json_object(source, strlen(source), &files->main, error);
        files->config = json_incref(files->main);
        return done;
    }
    if (!exists(source) && parse_hub_name(source, &name))
        return read_cached(&name, files, error);
    const struct path path = path_of("%s%s", is_standard_stream(source) ? "./" : "", source);
    return (is_folder(path.text) ? read_folder(path.text, files, error)
                                 : read_file(path.text, files, error)) &&
           (files->main || fail(error, SAMEPIX_BAD_REQUEST,
                                "the folder has no preprocessor_config.json, no image_processor in "
                                "processor_config.json, and no configuration of timm or open_clip"));
}

void model_files_free(struct model_files *files) {
    json_decref(files->main);
    json_decref(files->config);
    json_decref(files->wrapper);
    *files = (struct model_files){0};
}

static bool copy_member(json_t *target, const json_t *source, const char *key) {
    json_t *value = json_object_get(source, key);
    return !value || !json_object_set(target, key, value);
}

bool model_files_pack(const char *source, struct buffer *text, samepix_error *error) {
    struct model_files files;
    bool done = model_files_read(source, &files, error);
    json_t *own = done ? processor_settings(files.main) : NULL;
    if (done && !processor_type(own) &&
        !(copy_member(own, files.config, "image_processor_type") &&
          copy_member(own, files.config, "feature_extractor_type") &&
          copy_member(own, files.config, "model_type")))
        done = fail_memory(error);
    done = done &&
           (json_object_get(own, "processor_class") || copy_member(own, files.wrapper, "processor_class") ||
            fail_memory(error)) &&
           json_append_line(text, json_incref(own), error);
    model_files_free(&files);
    return done;
}
