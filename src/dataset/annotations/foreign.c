/* Geometry that samepix can tell but not move, so that it is refused and never copied stale. */
#include <math.h>

#include "dataset/annotations/decimal.h"
#include "dataset/annotations/format.h"
#include "dataset/annotations/json/roles.h"
#include "dataset/annotations/lines.h"

#define LEAVE "give --no-companions for the images alone"
#define FOREIGN_TYPE(title, scope, field, way, extensions, probe)                                            \
    {                                                                                                        \
        title, scope, field, .way_ahead = (way), .format = &(const struct annotation_format) {               \
            extensions, probe, DRAWN_ON_STORED, true                                                         \
        }                                                                                                    \
    }

/* CreateML, Label Studio, VIA, BDD100K, and lists of predictions. */
static bool probe_json(const char *name, struct bytes start) {
    const struct bytes first = peek_item(start);
    if (contains(start, "\"shape_attributes\""))
        return true;
    return opens_with(first, '{') &&
           (holds_shapes((struct bytes){0}, first) || contains(first, "\"original_width\"") ||
            peek_member(peek_member(peek_item(peek_member(first, "annotations")), "coordinates"), "width")
                .size);
}

/* Shapes under the names of their images. */
static bool probe_keyed(struct bytes start) {
    struct scanner scanner = scanner_of(start);
    struct bytes key;
    if (!scan_enter(&scanner, '{') || !scan_member(&scanner, &key) || !is_image_name(unquoted(key)) ||
        !scan_peek(&scanner))
        return false;
    const struct bytes row = bytes_between(scanner.at, scanner.end);
    return holds_shapes((struct bytes){0}, row) || roles_give_box(roles_of_numbers(row));
}

/* Lines of JSON without a file_name, such as CrowdHuman's and SageMaker's. */
static bool probe_json_lines(const char *name, struct bytes start) {
    return is_word_among(bytes_of_text(kind_of_name(name)), " jsonl ndjson odgt manifest ")
               ? holds_shapes((struct bytes){0}, start) || contains(start, "\"image_size\"")
               : probe_json(name, start) || probe_keyed(start);
}

/* CVAT's tracks, LabelMe's and dlib's files, ALTO and PAGE, and GDAL's notes. */
static bool probe_xml(const char *name, struct bytes start) {
    static const char *const marks[] = {"<bndbox",   "<track ",  "<pt>",          "<box ",
                                        "<TextLine", "<Coords ", "<GeoTransform>"};
    for (size_t index = 0; starts_with(trim_spaces(start), "<") && index < COUNT_OF(marks); index++)
        if (contains(start, marks[index]))
            return true;
    return false;
}

/* A line's words as a letter each: n for a number, i for the name of an image, and w for any other. */
struct pattern {
    char letters[24];
    double numbers[24], largest;
    size_t pixels; /* numbers that could be places in an image, and no fractions of it */
    bool has_fractions;
};

static struct pattern pattern_of(struct bytes line) {
    struct pattern pattern = {0};
    struct bytes word;
    for (size_t index = 0; index + 1 < sizeof pattern.letters && (word = take_word(&line, " \t,;")).size;
         index++) {
        double *number = &pattern.numbers[index];
        const bool is_number = decimal_parse(word, number);
        pattern.letters[index] = (char)(is_number ? 'n' : is_image_name(word) ? 'i' : 'w');
        pattern.largest = is_number && index ? fmax(pattern.largest, *number) : pattern.largest;
        pattern.pixels += is_number && *number > 2 && *number < 1e5;
        pattern.has_fractions |= is_number && *number != floor(*number);
    }
    return pattern;
}

static bool begins(const struct pattern *pattern, const char *letters) {
    return pattern->largest > 2 && starts_with(bytes_of_text(pattern->letters), letters);
}

/* KITTI; DOTA and ICDAR; VisDrone and MOT; and a class with a box in pixels. */
static bool has_shape(struct bytes line) {
    const struct pattern row = pattern_of(line);
    const double *at = row.numbers;
    const size_t count = strlen(row.letters);
    if (begins(&row, "wnnnnnnnnnnnnnn") || begins(&row, "nnnnnnnnw"))
        return true;
    /* A box alone, as trackers have it; or a line's points, as lanes have. */
    if (strspn(row.letters, "n") == count && count >= 4 && 4 * row.pixels >= 3 * count &&
        (count == 4 || row.has_fractions))
        return true;
    if (begins(&row, "nnnnnnnn"))
        return count <= 10 && (!row.has_fractions ||
                               (contains(line, ",") && at[0] == floor(at[0]) && at[1] == floor(at[1])));
    return count == 5 && ((begins(&row, "wnnnn") && at[3] > at[1] && at[4] > at[2]) ||
                          (begins(&row, "nnnnn") && at[0] == floor(at[0]) && at[3] > 2 && at[4] > 2));
}

static bool probe_text(const char *name, struct bytes start) {
    enum { LINES = 8 };
    int rows = 0;
    if (contains(start, "(Xmin, Ymin) - (Xmax, Ymax)"))
        return true;
    while (start.size && rows < LINES) {
        const struct bytes line = trim_spaces(take_line(&start));
        if (!line.size || starts_with(line, "imagesource:") || starts_with(line, "gsd:"))
            continue;
        if (!has_shape(line))
            return false;
        rows++;
    }
    return rows;
}

/* A path and its boxes, as in CelebA and Tiny ImageNet, for Keras and for PaddleOCR; or WIDER FACE's path,
 * count and rows. */
static bool probe_list(const char *name, struct bytes start) {
    enum { LINES = 4 };
    bool follows_path = false;
    for (int row = 0; start.size && row < LINES; row++) {
        struct bytes line = take_line(&start);
        const struct pattern pattern = pattern_of(line);
        take_word(&line, " \t");
        if ((*pattern.letters == 'i' && holds_shapes((struct bytes){0}, line)) || begins(&pattern, "innnn") ||
            (!strcmp(pattern.letters, "iwnnnn") && !pattern.has_fractions &&
             pattern.numbers[4] > pattern.numbers[2] + 2 && pattern.numbers[5] > pattern.numbers[3] + 2) ||
            (follows_path && begins(&pattern, "nnnn")))
            return true;
        follows_path |= !strcmp(pattern.letters, "i");
    }
    return false;
}

/* Facial landmarks, and Middlebury's optical flow. */
static bool probe_file(const char *name, struct bytes start) {
    return starts_with(start, "PIEH") || (starts_with(start, "version:") && contains(start, "n_points"));
}

/* Those of COLMAP, NeRFs and KITTI. */
static bool probe_cameras(const char *name, struct bytes start) {
    return starts_with(start, "# Camera list with one line of data per camera") ||
           (contains(start, "\"fl_x\"") && contains(start, "\"frames\"")) ||
           (starts_with(start, "P0: ") && contains(start, "P2: "));
}

const struct annotation_type foreign_json_type = FOREIGN_TYPE(
                                 "shapes in another tool's JSON", SCOPE_IMAGES, "json", CONVERT_ANNOTATIONS,
                                 " json jsonl ndjson odgt manifest ", probe_json_lines),
                             foreign_xml_type = FOREIGN_TYPE("shapes in another tool's XML", SCOPE_IMAGE,
                                                             "xml", CONVERT_ANNOTATIONS, " xml ", probe_xml),
                             foreign_list_type =
                                 FOREIGN_TYPE("a list of images with shapes in pixels", SCOPE_IMAGES, "txt",
                                              CONVERT_ANNOTATIONS, " txt csv ", probe_list),
                             foreign_text_type =
                                 FOREIGN_TYPE("shapes in pixels, as KITTI, DOTA and Penn-Fudan have them",
                                              SCOPE_IMAGE, "txt", CONVERT_ANNOTATIONS, " txt ", probe_text),
                             foreign_file_type = FOREIGN_TYPE("landmarks or optical flow", SCOPE_IMAGE, "pts",
                                                              LEAVE, " pts flo ", probe_file),
                             cameras_type = FOREIGN_TYPE("cameras with focal lengths in pixels", SCOPE_IMAGES,
                                                         "json", LEAVE, " json txt ", probe_cameras);
