/* check_ranges FILE LEVEL: holds every known release against the checksums that real releases gave, which
 * scripts/references/make_ranges.py stored. Needs only the core library. Exits with 77 if the CPU lacks
 * LEVEL. */
#include <stdio.h>
#include <stdlib.h>

#include "base/names.h"
#include "engine/dialects/release.h"
#include "engine/kernels/kernel.h"

enum { MAX_SHAPES = 32, MAX_WORDS = 8, MOST_SAMPLES = 1 << 15, SKIPPED = 77 };

struct shape {
    samepix_shape input;
    int32_t width, height;
    char setting[16];
};

struct reading {
    samepix_isa isa;
    int shape_count;
    struct shape shapes[MAX_SHAPES];
    const struct dialect *dialect;
    const struct release *first, *last;
    int ranges, checked, failures;
};

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s\n", what);
        exit(1);
    }
}

static int named(const struct name *table, const char *text) {
    int value;
    require(name_find(table, text, &value), text);
    return value;
}

static void draw_noise(samepix_shape shape, uint8_t *samples) {
    for (uint32_t index = 0; index < row_samples(shape) * (size_t)shape.height; index++) {
        uint32_t bits = (index + 1) * 2654435761U;
        const int32_t top = (int32_t)((bits ^ bits >> 15) * 2246822519U >> 8);
        const double value = shape.type == SAMEPIX_U8    ? top >> 16
                             : shape.type == SAMEPIX_U16 ? top >> 8
                             : shape.type == SAMEPIX_I32 ? top - (1 << 23)
                                                         : top * 0x1p-24;
        store_sample(shape.type, samples + index * type_size(shape.type), value, ROUND_HALF_EVEN);
    }
}

static uint32_t add_to_crc(uint32_t crc, const uint8_t *bytes, size_t count) {
    static uint32_t table[256];
    for (uint32_t byte = 255; !table[1]; byte--) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
    crc = ~crc;
    for (size_t index = 0; index < count; index++)
        crc = crc >> 8 ^ table[(crc ^ bytes[index]) & 255];
    return ~crc;
}

/* False if the library does not take the shape's setting. */
static bool apply_setting(const char *setting, samepix_spec *spec) {
    const unsigned options = dialect_of(spec->library)->own_options;
    spec->reducing_gap = strcmp(setting, "gap") ? 0 : 2;
    spec->torch_threads = strcmp(setting, "threads") ? SAMEPIX_THREADS_DEFAULT : SAMEPIX_MANY_THREADS;
    spec->torch_layout =
        strcmp(setting, "channels-last") ? SAMEPIX_MEMORY_FORMAT_DEFAULT : SAMEPIX_CHANNELS_LAST;
    if (spec->reducing_gap != 0)
        return (options & TAKES_BOX) && spec->input.type != SAMEPIX_U16;
    return !strcmp(setting, "-") || (options & TAKES_TORCH_SETTINGS);
}

static uint32_t checksum(const struct reading *reading, samepix_spec spec, samepix_type type) {
    static uint8_t input[MOST_SAMPLES * sizeof(double)], output[sizeof input];
    uint32_t crc = 0;
    for (const struct shape *shape = reading->shapes; shape < reading->shapes + reading->shape_count;
         shape++) {
        samepix_plan *plan;
        samepix_error error;
        spec.input = shape->input;
        spec.input.type = type;
        spec.width = shape->width;
        spec.height = shape->height;
        if (!apply_setting(shape->setting, &spec))
            continue;
        require(!samepix_plan_create(&spec, &plan, &error), error.message);
        const samepix_shape result = samepix_plan_output(plan);
        require(MAX(image_bytes(spec.input), image_bytes(result)) <= sizeof input, "a shape is too large");
        draw_noise(spec.input, input);
        require(!samepix_resize(plan, input, row_bytes(spec.input), output, row_bytes(result), &error),
                error.message);
        crc = add_to_crc(crc, output, image_bytes(result));
        samepix_plan_free(plan);
    }
    return crc;
}

/* MODE SWITCHES TYPE CHECKSUM. Rows of a range share their rules, so each path takes the next of them in
 * turn. */
static void check_path(struct reading *reading, char *const *words) {
    samepix_spec spec = {sizeof spec, .library = reading->dialect->library,
                         .mode = (samepix_mode)named(mode_names, words[0]), .isa = reading->isa};
    samepix_switch *switches[] = {&spec.antialias, &spec.align_corners, &spec.half_pixel_centers, &spec.ipp};
    for (size_t index = 0; index < COUNT_OF(switches); index++)
        *switches[index] = words[1][index] == '-'   ? SAMEPIX_UNSET
                           : words[1][index] == '1' ? SAMEPIX_ON
                                                    : SAMEPIX_OFF;
    spec.release = reading->first[reading->checked++ % (reading->last - reading->first + 1)].number;
    if (checksum(reading, spec, (samepix_type)named(type_names, words[2])) != strtoul(words[3], NULL, 16)) {
        printf("differs: %s %s %s %s %s\n", reading->dialect->names[0], release_text(spec.release).text,
               words[0], words[1], words[2]);
        reading->failures++;
    }
}

static void start_range(struct reading *reading, const char *library, const char *range) {
    samepix_release first = 0;
    reading->dialect = dialect_named(library, strlen(library));
    require(reading->dialect && release_scan(&(const char *){range}, &first), library);
    reading->first = release_row(reading->dialect, first);
    require(reading->first, range);
    reading->last = range_end(reading->dialect, reading->first);
    reading->ranges++;
}

static void add_shape(struct reading *reading, char *const *words) {
    require(reading->shape_count < MAX_SHAPES, "too many shapes");
    struct shape *shape = &reading->shapes[reading->shape_count++];
    int32_t *numbers[] = {&shape->input.width, &shape->input.height, &shape->input.channels, &shape->width,
                          &shape->height};
    for (size_t index = 0; index < COUNT_OF(numbers); index++)
        *numbers[index] = (int32_t)strtol(words[index], NULL, 10);
    snprintf(shape->setting, sizeof shape->setting, "%s", words[COUNT_OF(numbers)]);
}

static int count_ranges(void) {
    int count = 0;
    for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
        for (const struct release *row = (*dialect)->releases; row->number && (*dialect)->packages[0];
             row = range_end(*dialect, row) + 1)
            count++;
    return count;
}

int main(int argc, char **argv) {
    FILE *file = argc == 3 ? fopen(argv[1], "r") : NULL;
    require(file, "usage: check_ranges FILE LEVEL");
    struct reading reading = {(samepix_isa)named(isa_names, argv[2])};
    samepix_error error;
    if (!level_for(reading.isa, &error))
        return fclose(file), SKIPPED;
    for (char line[128]; fgets(line, sizeof line, file);) {
        char *words[MAX_WORDS], *rest = NULL;
        int count = 0;
        while (count < MAX_WORDS && (words[count] = strtok_r(count ? NULL : line, " \n", &rest)))
            count++;
        if (count == 7)
            add_shape(&reading, words + 1);
        else if (count == 3)
            start_range(&reading, words[1], words[2]);
        else if (count == 4 && reading.dialect)
            check_path(&reading, words);
        else
            require(false, "a line is not understood");
    }
    fclose(file);
    printf("%d ranges, %d paths, %d failures\n", reading.ranges, reading.checked, reading.failures);
    require(reading.ranges == count_ranges(), "a range has no stored results");
    return reading.failures > 0;
}
