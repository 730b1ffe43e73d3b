/* A world file: six numbers that place the centres of an image's pixels on a map. */
#include <ctype.h>

#include "base/number.h"
#include "dataset/annotations/decimal.h"
#include "dataset/annotations/format.h"
#include "dataset/annotations/lines.h"

/* The steps in x and y along a row, those down a column, and the place of the first pixel. */
enum { NUMBERS = 6 };

static bool read_world(struct bytes content, struct vertex pairs[3]) {
    for (int index = 0; index < NUMBERS; index++)
        if (!decimal_parse(take_word(&content, " \t\r\n"),
                           index % 2 ? &pairs[index / 2].y : &pairs[index / 2].x))
            return false;
    return !trim_spaces(content).size;
}

static bool probe(const char *name, struct bytes start) {
    struct vertex unread[3];
    return read_world(start, unread);
}

static struct vertex step_on_map(const struct vertex world[3], double across, double down) {
    return (struct vertex){world[0].x * across + world[1].x * down, world[0].y * across + world[1].y * down};
}

static bool rewrite(struct rewriter *rewriter, struct bytes content, samepix_error *error) {
    struct vertex world[3];
    double back[3][3];
    char text[REAL_TEXT_SIZE];
    if (!read_world(content, world))
        return fail(error, SAMEPIX_BAD_INPUT, "a world file must have six numbers");
    if (!matrix_invert(rewriter->map.matrix, back) || back[2][0] != 0 || back[2][1] != 0)
        return fail(error, SAMEPIX_BAD_INPUT, "a world file cannot follow a change of perspective");
    if (moves_nothing(rewriter)) {
        put_bytes(rewriter, content);
        return true;
    }
    const struct vertex shift = step_on_map(world, (back[0][0] + back[0][1]) / 2 + back[0][2] - 0.5,
                                            (back[1][0] + back[1][1]) / 2 + back[1][2] - 0.5);
    const struct vertex moved[] = {step_on_map(world, back[0][0], back[1][0]),
                                   step_on_map(world, back[0][1], back[1][1]),
                                   {world[2].x + shift.x, world[2].y + shift.y}};
    for (int index = 0; index < NUMBERS; index++) {
        put_text(rewriter,
                 format_real((index % 2 ? moved[index / 2].y : moved[index / 2].x) + 0.0, false, text));
        put_text(rewriter, contains(content, "\r\n") ? "\r\n" : "\n");
    }
    return true;
}

/* Its extension is the first and last letters of the image's and a w, or all of that and a w, or else wld. */
static struct path rename_for(const char *name, const char *image_name) {
    const char *old = kind_of_name(name), *image = kind_of_name(image_name);
    const int stem = (int)(old - name);
    const size_t length = strlen(image);
    if (!length || is_word_among(bytes_of_text(old), " wld "))
        return path_of("%s", name);
    const struct path new = strlen(old) == 3 ? path_of("%c%cw", tolower(*image), tolower(image[length - 1]))
                                             : path_of("%sw", image);
    return path_of("%.*s%s", stem, name,
                   is_word_among(bytes_of_text(old), path_of(" %s ", new.text).text) ? old : new.text);
}

/* GDAL takes no notice of EXIF rotations. */
const struct annotation_type world_file_type = {
    "world files",
    SCOPE_IMAGE,
    "wld",
    .is_incidental = true,
    .format =
        &(const struct annotation_format){
            " wld pgw pngw jgw jpgw jpegw jpw tfw tifw tiffw gfw gifw bpw bmpw wpw webpw ", probe,
            DRAWN_ON_STORED, true, rewrite, rename_for},
};
