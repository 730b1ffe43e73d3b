/* samepix libraries: the registry, for people and for the conformance tests. */
#include <stdio.h>

#include "cli/command.h"
#include "cli/method_text.h"
#include "formats/json.h"

static samepix_spec spec_of(const struct dialect *dialect, const struct variant *variant) {
    return (samepix_spec){.library = dialect->library,
                          .mode = variant->mode,
                          .antialias = variant->antialias,
                          .align_corners = variant->align_corners,
                          .half_pixel_centers = variant->half_pixel_centers};
}

static json_t *switch_json(samepix_switch value) {
    return value ? json_boolean(value == SAMEPIX_ON) : json_null();
}

static json_t *dialect_json(const struct dialect *dialect) {
    json_t *types = json_array(), *variants = json_array();
    int failures = 0;
    for (int type = SAMEPIX_U8; type <= SAMEPIX_F64; type++)
        if (dialect->types & TYPE_BIT(type))
            failures |= json_array_append_new(types, json_string(name_of(type_names, type)));
    for (const struct variant *variant = dialect->variants; variant->mode; variant++)
        failures |= json_array_append_new(
            variants,
            json_pack("{ss so so so}", "mode", name_of(mode_names, (int)variant->mode), "antialias",
                      switch_json(variant->antialias), "align_corners", switch_json(variant->align_corners),
                      "half_pixel_centers", switch_json(variant->half_pixel_centers)));
    return json_pack("{ss ss ss ss so so}", "library",
                     failures ? NULL : name_of(library_names, (int)dialect->library), "function",
                     dialect->title, "version", dialect->version, "default_mode",
                     name_of(mode_names, (int)dialect->default_mode), "types", types, "variants", variants);
}

static int print_json(void) {
    json_t *list = json_array();
    int failures = 0;
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        failures |= json_array_append_new(list, dialect_json(*dialect));
    struct buffer text = {0};
    samepix_error error;
    bool made = json_append_line(&text, list, &error) && (!failures || fail_memory(&error));
    if (made)
        fwrite(text.data, 1, text.size, stdout);
    buffer_free(&text);
    return made ? finish_output(EXIT_DONE) : report_error(NULL, &error);
}

static int run(const struct command *command, int argc, char **argv) {
    bool json = false;
    struct operands operands;
    int status = command_parse(command, argc, argv, &json, &operands);
    if (status != KEEP_GOING)
        return status;
    if (operands.count)
        return report_usage("libraries takes no file");
    if (json)
        return print_json();
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++) {
        printf("%s%s %s, default mode %s\n", dialect == dialects ? "" : "\n", (*dialect)->title,
               (*dialect)->version, name_of(mode_names, (int)(*dialect)->default_mode));
        for (const struct variant *variant = (*dialect)->variants; variant->mode; variant++) {
            const samepix_spec spec = spec_of(*dialect, variant);
            printf("  %s\n", method_text(&spec).text);
        }
    }
    return finish_output(EXIT_DONE);
}

static const struct option_group options = {
    "Options", (const struct option_spec[]){{"json", 0, NULL, "print JSON", OPTION_FLAG, 0}, {0}}};

const struct command libraries_command = {
    .name = "libraries",
    .summary = "List the combinations that each library has",
    .examples = "  samepix libraries\n  samepix libraries --json\n",
    .usage = "[--json]",
    .groups = (const struct group_use[]){{&options, 0}, {0}},
    .run = run,
};
