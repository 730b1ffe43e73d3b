/* samepix libraries: the registry, for people and for the conformance tests. */
#include <stdio.h>

#include "diagnose/option_set.h"
#include "engine/dialects/release.h"
#include "recipe/models/listing.h"
#include "tools/common/print.h"

static json_t *switch_json(samepix_switch value) {
    return value ? json_boolean(value == SAMEPIX_ON) : json_null();
}

static json_t *variants_json(const struct dialect *dialect, const struct release *release) {
    json_t *variants = json_array();
    for (const struct variant *variant = dialect->variants; variant->mode; variant++)
        if (release_has(release, variant))
            json_push(&variants, json_pack("{ss so so so}", "mode", name_of(mode_names, (int)variant->mode),
                                           "antialias", switch_json(variant->antialias), "align_corners",
                                           switch_json(variant->align_corners), "half_pixel_centers",
                                           switch_json(variant->half_pixel_centers)));
    return variants;
}

static json_t *ranges_json(const struct dialect *dialect) {
    json_t *ranges = json_array();
    for (const struct release *first = dialect->releases, *last; first->number; first = last + 1) {
        json_t *releases = json_array();
        last = range_end(dialect, first);
        for (const struct release *release = first; release <= last; release++)
            json_push(&releases, json_string(release_text(release->number).text));
        json_push(&ranges, json_pack("{ss so so}", "range", range_text(first, last).text, "releases",
                                     releases, "variants", variants_json(dialect, first)));
    }
    return ranges;
}

static json_t *dialect_json(const struct dialect *dialect) {
    json_t *types = json_array(), *packages = json_array();
    for (int type = SAMEPIX_U8; type <= SAMEPIX_F64; type++)
        if (dialect->types & TYPE_BIT(type))
            json_push(&types, json_string(name_of(type_names, type)));
    for (const char *const *package = dialect->packages; *package; package++)
        json_push(&packages, json_string(*package));
    return json_pack("{ss ss ss ss so so so ss? so}", "library", dialect->names[0], "function",
                     dialect->title, "library_version", dialect->version, "default_mode",
                     name_of(mode_names, (int)dialect->default_mode), "types", types, "variants",
                     variants_json(dialect, release_of(&(samepix_spec){.library = dialect->library})),
                     "packages", packages, "replaces", dialect->replaces ? dialect->replaces->names[0] : NULL,
                     "ranges", ranges_json(dialect));
}

static void print_dialect(const struct dialect *dialect) {
    printf("%s %s, default mode %s\n  releases with the same pixels:", dialect->title, dialect->version,
           name_of(mode_names, (int)dialect->default_mode));
    for (const struct release *first = dialect->releases, *last; first->number; first = last + 1) {
        last = range_end(dialect, first);
        printf(" %s%s", range_text(first, last).text, last[1].number ? "," : "\n");
    }
    for (const struct variant *variant = dialect->variants; variant->mode; variant++) {
        const samepix_spec spec = variant_spec(dialect, variant);
        printf("  %s\n", method_text(&spec).text);
    }
}

static json_t *registry_json(void) {
    json_t *list = json_array();
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        json_push(&list, dialect_json(*dialect));
    return json_pack("{si so so}", "version", REPORT_VERSION, "libraries", list, "models",
                     model_classes_json());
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
        fputs(dialect == dialects ? "" : "\n", stdout);
        print_dialect(*dialect);
    }
    struct text models = {0};
    text_add(&models, "\n");
    model_classes_text(&models);
    status = print_text(&models, EXIT_DONE);
    text_free(&models);
    return status;
}

static const struct option_group options = {
    "Options", (const struct option_spec[]){{"json", 0, NULL, "print JSON", OPTION_FLAG, 0}, {0}}};

const struct command libraries_command = {
    .name = "libraries",
    .summary = "List each library's releases and the combinations that it has",
    .examples = "  samepix libraries\n  samepix libraries --json\n",
    .usage = "[--json]",
    .groups = (const struct group_use[]){{&options, 0}, {0}},
    .run = run,
};
