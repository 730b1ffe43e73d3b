/* samepix libraries: the registry, for people and for the conformance tests. */
#include <stdio.h>

#include "tools/common/option_set.h"
#include "tools/common/print.h"

static json_t *switch_json(samepix_switch value) {
    return value ? json_boolean(value == SAMEPIX_ON) : json_null();
}

static json_t *dialect_json(const struct dialect *dialect) {
    json_t *types = json_array(), *variants = json_array();
    for (int type = SAMEPIX_U8; type <= SAMEPIX_F64; type++)
        if (dialect->types & TYPE_BIT(type))
            json_push(&types, json_string(name_of(type_names, type)));
    for (const struct variant *variant = dialect->variants; variant->mode; variant++)
        json_push(&variants, json_pack("{ss so so so}", "mode", name_of(mode_names, (int)variant->mode),
                                       "antialias", switch_json(variant->antialias), "align_corners",
                                       switch_json(variant->align_corners), "half_pixel_centers",
                                       switch_json(variant->half_pixel_centers)));
    return json_pack("{ss ss ss ss so so}", "library", name_of(library_names, (int)dialect->library),
                     "function", dialect->title, "library_version", dialect->version, "default_mode",
                     name_of(mode_names, (int)dialect->default_mode), "types", types, "variants", variants);
}

static json_t *registry_json(void) {
    json_t *list = json_array();
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        json_push(&list, dialect_json(*dialect));
    return json_pack("{si so}", "version", REPORT_VERSION, "libraries", list);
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
        return print_json_line(registry_json(), EXIT_DONE);
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++) {
        printf("%s%s %s, default mode %s\n", dialect == dialects ? "" : "\n", (*dialect)->title,
               (*dialect)->version, name_of(mode_names, (int)(*dialect)->default_mode));
        for (const struct variant *variant = (*dialect)->variants; variant->mode; variant++) {
            const samepix_spec spec = variant_spec(*dialect, variant);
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
