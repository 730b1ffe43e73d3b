/* "CVAT for images": an element for each image, with its shapes in attributes. */
#include <stdlib.h>

#include "dataset/annotations/decimal.h"
#include "dataset/annotations/json/editing.h"
#include "dataset/annotations/lines.h"
#include "dataset/annotations/moving.h"
#include "dataset/annotations/set.h"
#include "dataset/annotations/xml/tree.h"

/* Each image is parsed again when it is written, so that only one is ever held as elements. */
struct cvat_index {
    struct bytes prolog;
};

struct cvat {
    struct rewriter *rewriter;
    struct bytes text;
    struct changes changes;
    samepix_error *error;
};

static bool probe(const char *name, struct bytes start) {
    return xml_has_root(start, "annotations") && !contains(start, "<track ") &&
           (contains(start, "<image ") || (contains(start, "<meta>") && !contains(start, "</annotations>")));
}

static bool add_images(struct annotation_set *set, const struct element *root, struct buffer *name,
                       samepix_error *error) {
    struct cvat_index *index = set->index;
    index->prolog = bytes_between(set->content.data, root->tag.data);
    FOR_EACH_CHILD (child, root) {
        name->size = 0;
        if (is_element(child, " track "))
            return fail(error, SAMEPIX_BAD_INPUT,
                        "samepix cannot move CVAT's tracks; export as \"CVAT for images\"");
        if (is_element(child, " image ") &&
            !(decode_attribute(index->prolog, child, "name", name, error) &&
              set_add_entry(set, (struct set_entry){element_lines(child, set->content)},
                            (const char *)name->data,
                            read_size(attribute(child, "width"), attribute(child, "height")), error)))
            return false;
    }
    return true;
}

static bool make_index(struct annotation_set *set, samepix_error *error) {
    struct buffer elements = {0}, name = {0};
    const bool done = ((set->index = calloc(1, sizeof(struct cvat_index))) || fail_memory(error)) &&
                      xml_parse(set->content, 2, &elements, error) &&
                      add_images(set, (const struct element *)elements.data, &name, error);
    buffer_free(&elements);
    buffer_free(&name);
    return done;
}

/* A box's two corners, or an ellipse's centre and radii. An ellipse is moved as the box around it. */
static bool move_frame(struct cvat *cvat, const struct element *shape, bool is_ellipse, enum cut *cut) {
    static const char *const all_names[][4] = {{"xtl", "ytl", "xbr", "ybr"}, {"cx", "cy", "rx", "ry"}};
    struct rewriter *rewriter = cvat->rewriter;
    const char *const *names = all_names[is_ellipse];
    const struct bytes rotation = attribute(shape, "rotation");
    double at[4], degrees = 0;
    for (size_t index = 0; index < COUNT_OF(at); index++)
        if (!decimal_parse(attribute(shape, names[index]), &at[index]))
            return fail(cvat->error, SAMEPIX_BAD_INPUT, "a shape has no number for its %s", names[index]);
    struct bounds box = is_ellipse
                            ? (struct bounds){at[0] - at[2], at[1] - at[3], at[0] + at[2], at[1] + at[3]}
                            : bounds_around((const struct vertex[]){{at[0], at[1]}, {at[2], at[3]}}, 2);
    if (decimal_parse(rotation, &degrees) && degrees != 0) {
        *cut = move_box_turned_by(rewriter, &box, &degrees);
        change_number(rewriter, &cvat->changes, rotation, degrees, PIXEL_PLACES);
    } else if ((*cut = move_box(rewriter, &box)) != CUT_ALL) {
        mark_box(rewriter, box);
    }
    if (is_ellipse && (*cut == CUT_PART || !rewriter->keeps_boxes))
        return fail(cvat->error, SAMEPIX_BAD_INPUT,
                    "samepix cannot cut or turn an ellipse; make it a polygon");
    const double values[][4] = {{box.left, box.top, box.right, box.bottom},
                                {(box.left + box.right) / 2, (box.top + box.bottom) / 2,
                                 (box.right - box.left) / 2, (box.bottom - box.top) / 2}};
    for (size_t index = 0; index < COUNT_OF(at); index++)
        change_number(rewriter, &cvat->changes, attribute(shape, names[index]), values[is_ellipse][index],
                      PIXEL_PLACES);
    return true;
}

static bool read_points(struct cvat *cvat, struct bytes list) {
    cvat->rewriter->polygon.size = 0;
    for (struct bytes x; (x = take_word(&list, ",; ")).size;) {
        struct vertex point;
        if (!decimal_parse(x, &point.x) || !decimal_parse(take_word(&list, ",; "), &point.y))
            return fail(cvat->error, SAMEPIX_BAD_INPUT, "a shape's points are not a list of x,y");
        add_vertex(cvat->rewriter, point);
    }
    return vertex_count(cvat->rewriter) || fail(cvat->error, SAMEPIX_BAD_INPUT, "a shape has no points");
}

static void change_points(struct cvat *cvat, struct bytes old) {
    struct rewriter *rewriter = cvat->rewriter;
    struct buffer *text = &rewriter->words;
    text->size = 0;
    for (size_t index = 0; index < 2 * vertex_count(rewriter); index++) {
        char number[1 + DECIMAL_TEXT_SIZE] = {index % 2 ? ',' : ';'};
        const size_t length =
            decimal_format(((const double *)rewriter->polygon.data)[index], PIXEL_PLACES, number + 1);
        put_into(rewriter, text, number + !index, length + (index > 0));
    }
    put_into(rewriter, text, "", 1);
    if (!rewriter->lacks_memory && !moves_nothing(rewriter))
        change_text(rewriter, &cvat->changes, old, (const char *)text->data);
}

/* A point that is cut off stays, and is marked as outside. */
static bool move_skeleton(struct cvat *cvat, const struct element *skeleton, enum cut *cut) {
    int lost = 0, count = 0;
    if (cvat->rewriter->mirrors)
        return fail(cvat->error, SAMEPIX_BAD_INPUT,
                    "a mirror would exchange a skeleton's left and right; export as COCO keypoints");
    FOR_EACH_CHILD (point, skeleton) {
        if (!is_element(point, " points "))
            continue;
        if (!read_points(cvat, attribute(point, "points")))
            return false;
        const bool is_lost = move_point(cvat->rewriter, vertices_of(cvat->rewriter));
        if (is_lost)
            change_text(cvat->rewriter, &cvat->changes, attribute(point, "outside"), "1");
        change_points(cvat, attribute(point, "points"));
        lost += is_lost;
        count++;
    }
    *cut = !lost ? CUT_NONE : lost < count ? CUT_PART : CUT_ALL;
    return true;
}

static bool move_shape(struct cvat *cvat, const struct element *shape, enum cut *cut) {
    struct rewriter *rewriter = cvat->rewriter;
    const struct bytes points = attribute(shape, "points"), name = element_name(shape);
    if (is_element(shape, " box ellipse "))
        return move_frame(cvat, shape, is_element(shape, " ellipse "), cut);
    if (is_element(shape, " skeleton "))
        return move_skeleton(cvat, shape, cut);
    if (!is_element(shape, " polygon polyline points "))
        return moves_nothing(rewriter) ||
               fail(cvat->error, SAMEPIX_BAD_INPUT, "samepix cannot move a <%.*s>; export as COCO",
                    (int)MIN(name.size, 40), name.data);
    if (!read_points(cvat, points) ||
        (is_element(shape, " polyline ") && !move_line(rewriter, cut, cvat->error)))
        return false;
    if (!is_element(shape, " polyline "))
        *cut = is_element(shape, " polygon ") ? move_polygon(rewriter) : move_points(rewriter);
    change_points(cvat, points);
    if (*cut != CUT_ALL && !is_element(shape, " points "))
        mark_outline(rewriter, is_element(shape, " polygon "), true);
    return true;
}

static bool move_image(struct cvat *cvat, const struct element *image) {
    struct rewriter *rewriter = cvat->rewriter;
    const struct bytes width = attribute(image, "width"), height = attribute(image, "height"),
                       name = attribute(image, "name");
    change_number(rewriter, &cvat->changes, width, rewriter->map.to.width, 0);
    change_number(rewriter, &cvat->changes, height, rewriter->map.to.height, 0);
    if (!check_image_size(rewriter, read_size(width, height), cvat->error) ||
        (rewriter->image->name && is_image_name(name) &&
         !change_name(rewriter, &cvat->changes, name, rewriter->image->name, cvat->error)))
        return false;
    FOR_EACH_CHILD (shape, image) {
        enum cut cut = CUT_NONE;
        if (is_element(shape, " tag attribute "))
            continue;
        name_object_in_xml(rewriter, attribute(shape, "label"));
        if (!move_shape(cvat, shape, &cut))
            return false;
        count_object(rewriter, cut);
        if (cut == CUT_ALL)
            change_text(rewriter, &cvat->changes, element_lines(shape, cvat->text), "");
    }
    return true;
}

/* The prolog says how the text is encoded. */
static bool put_entry(struct rewriter *rewriter, const struct annotation_set *set,
                      const struct set_entry *entry, samepix_error *error) {
    const struct bytes prolog = ((const struct cvat_index *)set->index)->prolog;
    struct buffer file = {0}, elements = {0};
    bool done = buffer_append(&file, prolog.data, prolog.size, error) &&
                buffer_append(&file, entry->text.data, entry->text.size, error) &&
                xml_parse(bytes_of_buffer(&file), INT32_MAX, &elements, error);
    if (done) {
        struct cvat cvat = {rewriter, {file.data + prolog.size, entry->text.size}, .error = error};
        done = move_image(&cvat, (const struct element *)elements.data);
        put_changed(rewriter, cvat.text, &cvat.changes);
    }
    buffer_free(&file);
    buffer_free(&elements);
    return done;
}

const struct annotation_type cvat_type = {
    "CVAT annotations",
    SCOPE_IMAGES,
    "cvat.xml",
    .format = &(const struct annotation_format){" xml * ", probe, DRAWN_ON_UPRIGHT, .index = make_index,
                                                .put_entry = put_entry},
};
