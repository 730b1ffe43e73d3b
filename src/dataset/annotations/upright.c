#include "dataset/annotations/upright.h"

#include <math.h>

/* Gives the hash of what would be written; 0 if the annotations have a fault. */
static bool try_subject(struct rewriter *rewriter, const struct subject *subject, uint64_t *hash,
                        samepix_error *error) {
    const size_t start = rewriter->text.size, marks = rewriter->marks.size;
    const struct object_counts counts = rewriter->counts;
    samepix_error fault = {0};
    const bool done = subject->put(rewriter, subject->context, &fault);
    *hash = !done ? 0
            : rewriter->text.size == start
                ? 1
                : hash_bytes(rewriter->text.data + start, rewriter->text.size - start, 0);
    rewriter->text.size = start;
    rewriter->marks.size = marks;
    rewriter->counts = counts;
    return rewriter_check(rewriter, error) &&
           (done || fault.status != SAMEPIX_NO_MEMORY || fail_memory(error));
}

bool find_sign(struct rewriter *rewriter, const struct subject *subject, struct extent stored, int32_t tag,
               unsigned *sign, samepix_error *error) {
    /* Boxes often overhang their image a little. */
    static const double OVERHANG = 2;
    struct evidence evidence = {0};
    struct annotated_image still = {.options = rewriter->options};
    uint64_t unread;
    *sign = 0;
    if (tag < 5 || stored.width == stored.height)
        return true;
    map_init(&still.map, stored);
    rewriter_aim(rewriter, &still, false);
    rewriter->evidence = &evidence;
    const bool done = try_subject(rewriter, subject, &unread, error);
    rewriter->evidence = NULL;
    rewriter->image = NULL;
    const struct vertex size = evidence.size,
                        reach = subject->format->has_fractions ? (struct vertex){0} : evidence.reach;
    const bool fits_stored = reach.x <= stored.width + OVERHANG && reach.y <= stored.height + OVERHANG,
               fits_upright = reach.x <= stored.height + OVERHANG && reach.y <= stored.width + OVERHANG;
    if (size.x == stored.height && size.y == stored.width)
        *sign = SIGN_UPRIGHT_SIZE;
    else if (fits_stored != fits_upright)
        *sign = fits_stored ? SIGN_STORED_SHAPES : SIGN_UPRIGHT_SHAPES;
    else if (size.x == stored.width && size.y == stored.height)
        *sign = SIGN_STORED_SIZE;
    return done;
}

/* Whether shapes land within half a pixel of one place either way, as they do in a plain resize. */
static bool lands_alike(const struct annotated_image *image) {
    const struct map *stored = &image->map, upright = map_as_drawn(image, true);
    const int32_t width = MIN(stored->from.width, upright.from.width),
                  height = MIN(stored->from.height, upright.from.height);
    for (int corner = 0; corner < 4; corner++) {
        const struct vertex point = {corner & 1 ? width : 0, corner & 2 ? height : 0},
                            a = map_point(stored, point), b = map_point(&upright, point);
        if (fabs(a.x - b.x) > 0.5 || fabs(a.y - b.y) > 0.5)
            return false;
    }
    return true;
}

static enum drawn_on read_signs(unsigned own, unsigned all) {
    const bool any_stored = all & (SIGN_STORED_SIZE | SIGN_STORED_SHAPES),
               any_upright = all & (SIGN_UPRIGHT_SIZE | SIGN_UPRIGHT_SHAPES);
    /* A tool that states stored sizes for upright shapes does so throughout. */
    if (all & SIGN_UPRIGHT_SHAPES && !(all & SIGN_STORED_SHAPES))
        return DRAWN_ON_UPRIGHT;
    if (own)
        return DRAWN_ON_STORED;
    return any_stored == any_upright ? DRAWN_ON_USUAL : any_stored ? DRAWN_ON_STORED : DRAWN_ON_UPRIGHT;
}

static bool weigh_evidence(struct rewriter *rewriter, const struct subject *subject,
                           const struct annotated_image *image, enum drawn_on *drawn_on,
                           samepix_error *error) {
    unsigned own, all = 0;
    if (!find_sign(rewriter, subject, image->map.from, image->tag, &own, error))
        return false;
    if (own > SIGN_STORED_SIZE) {
        *drawn_on = own == SIGN_STORED_SHAPES ? DRAWN_ON_STORED : DRAWN_ON_UPRIGHT;
        return true;
    }
    if (subject->find_signs && !subject->find_signs(rewriter, subject->context, &all, error))
        return false;
    *drawn_on = read_signs(own, all);
    *drawn_on = *drawn_on ? *drawn_on : subject->format->drawn_on;
    return true;
}

bool aim_at_subject(struct rewriter *rewriter, const struct subject *subject,
                    const struct annotated_image *image, samepix_error *error) {
    rewriter_aim(rewriter, image, false);
    if (image->tag <= 1)
        return true;
    enum drawn_on drawn_on = rewriter->options->drawn_on;
    if (!drawn_on && !weigh_evidence(rewriter, subject, image, &drawn_on, error))
        return false;
    uint64_t results[2] = {0};
    for (int is_upright = 0; !drawn_on && !lands_alike(image) && is_upright < 2; is_upright++) {
        rewriter_aim(rewriter, image, is_upright);
        if (!try_subject(rewriter, subject, &results[is_upright], error))
            return false;
    }
    rewriter_aim(rewriter, image, drawn_on == DRAWN_ON_UPRIGHT);
    return results[0] == results[1] ||
           fail(error, SAMEPIX_BAD_REQUEST,
                "the image has an EXIF rotation, and nothing shows which way up it was annotated; give "
                "--drawn-on stored or --drawn-on upright");
}
