/* Pascal VOC's XML, with the polygons and turned boxes that some tools add. Coordinates count the edges of
 * pixels, as torchvision takes them. */
#include <math.h>
#include <stdio.h>

#include "dataset/annotations/decimal.h"
#include "dataset/annotations/format.h"
#include "dataset/annotations/json/editing.h"
#include "dataset/annotations/lines.h"
#include "dataset/annotations/moving.h"
#include "dataset/annotations/xml/tree.h"

struct voc {
    struct rewriter *rewriter;
    struct bytes content;
    struct changes changes;
    samepix_error *error;
};

static bool probe(const char *name, struct bytes start) {
    return xml_has_root(start, "annotation") && !contains(start, "<imagesize>") && !contains(start, "<pt>") &&
           (contains(start, "<size>") || contains(start, "<object") || contains(start, "<filename>"));
}

/* Readers call int() on these, so whole numbers stay whole. */
struct numbers {
    struct bytes texts[5];
    double values[5];
    int places;
};

static bool read_values(const struct voc *voc, const struct element *element, const char *const *names,
                        struct numbers *numbers) {
    *numbers = (struct numbers){0};
    for (size_t index = 0; names[index]; index++) {
        const struct bytes text = numbers->texts[index] = child_text(element, names[index]),
                           name = element_name(element);
        if (!decimal_parse(text, &numbers->values[index]))
            return fail(voc->error, SAMEPIX_BAD_INPUT, "a <%.*s> has no number for its%.*s", (int)name.size,
                        name.data, (int)strlen(names[index]) - 1, names[index]);
        numbers->places = contains(text, ".") || contains(text, ",") ? PIXEL_PLACES : numbers->places;
    }
    return true;
}

/* Many readers subtract 1, as the first pixel of VOC's own files is 1. So that stays the least, if it was. */
static void round_sides(double *low, double *high, double old_low, double side) {
    const double least = old_low >= 1 && side > 1 ? 1 : -INFINITY;
    *low = fmax(round(*low), least);
    *high = round(*high);
    if (*high > *low)
        return;
    *low = *low >= side ? fmax(*low - 1, least) : *low;
    *high = *low + 1;
}

static bool move_bounds(struct voc *voc, const struct element *element, enum cut *cut) {
    struct rewriter *rewriter = voc->rewriter;
    struct numbers given;
    if (!read_values(voc, element, (const char *const[]){" xmin ", " ymin ", " xmax ", " ymax ", NULL},
                     &given))
        return false;
    const struct bounds old = bounds_around(
        (const struct vertex[]){{given.values[0], given.values[1]}, {given.values[2], given.values[3]}}, 2);
    struct bounds box = old;
    if ((*cut = move_box(rewriter, &box)) == CUT_ALL)
        return true;
    mark_box(rewriter, box);
    if (!given.places && !moves_nothing(rewriter)) {
        round_sides(&box.left, &box.right, MIN(old.left, old.top), rewriter->map.to.width);
        round_sides(&box.top, &box.bottom, MIN(old.left, old.top), rewriter->map.to.height);
    }
    const double values[] = {box.left, box.top, box.right, box.bottom};
    for (size_t index = 0; index < COUNT_OF(values); index++)
        change_number(rewriter, &voc->changes, given.texts[index], values[index], given.places);
    return true;
}

/* roLabelImg's, in radians from 0 to pi. */
static bool move_turned(struct voc *voc, const struct element *element, enum cut *cut) {
    struct numbers given;
    if (!read_values(voc, element, (const char *const[]){" cx ", " cy ", " w ", " h ", " angle ", NULL},
                     &given))
        return false;
    const double *at = given.values;
    struct turned_box box = {{at[0], at[1]}, {at[2], at[3]}, at[4] * 180 / M_PI};
    if ((*cut = move_turned_box(voc->rewriter, &box)) == CUT_ALL)
        return true;
    const double values[] = {box.centre.x, box.centre.y, box.size.x, box.size.y,
                             fmod(box.degrees, 180) * M_PI / 180};
    for (size_t index = 0; index < COUNT_OF(values); index++)
        change_number(voc->rewriter, &voc->changes, given.texts[index], values[index],
                      index < 4 ? PIXEL_PLACES : 2 * PIXEL_PLACES);
    mark_outline(voc->rewriter, true, true);
    return true;
}

static bool move_spot(struct voc *voc, const struct element *element, enum cut *cut) {
    struct numbers given;
    if (!read_values(voc, element, (const char *const[]){" x ", " y ", NULL}, &given))
        return false;
    struct vertex point = {given.values[0], given.values[1]};
    *cut = move_point(voc->rewriter, &point);
    change_number(voc->rewriter, &voc->changes, given.texts[0], point.x, given.places);
    change_number(voc->rewriter, &voc->changes, given.texts[1], point.y, given.places);
    return true;
}

/* Its children are x1, y1, x2 and so on. */
static bool move_outline(struct voc *voc, const struct element *element, bool has_box, enum cut *cut) {
    struct rewriter *rewriter = voc->rewriter;
    struct buffer text = {0};
    size_t count = 0;
    int places = 0;
    rewriter->polygon.size = 0;
    FOR_EACH_CHILD (child, element) {
        double value;
        if (!starts_with(element_name(child), count++ % 2 ? "y" : "x") ||
            !decimal_parse(trim_spaces(child->inside), &value))
            return fail(voc->error, SAMEPIX_BAD_INPUT, "a <polygon> is not a list of x1, y1, x2 and so on");
        put_into(rewriter, &rewriter->polygon, &value, sizeof value);
        places = contains(child->inside, ".") ? PIXEL_PLACES : places;
    }
    if (count % 2)
        return fail(voc->error, SAMEPIX_BAD_INPUT, "a <polygon> has an x without a y");
    if (!count || (*cut = move_polygon(rewriter)) == CUT_ALL)
        return true;
    bool done = true;
    for (size_t index = 0; done && index < 2 * vertex_count(rewriter); index++) {
        char number[DECIMAL_TEXT_SIZE + 1] = "";
        const char axis = index % 2 ? 'y' : 'x';
        decimal_format(((const double *)rewriter->polygon.data)[index], places, number);
        done = buffer_printf(&text, voc->error, "<%c%zu>%s</%c%zu>", axis, index / 2 + 1, number, axis,
                             index / 2 + 1);
    }
    if (done && text.data)
        change_text(rewriter, &voc->changes, element->inside, (const char *)text.data);
    mark_outline(rewriter, true, !has_box);
    buffer_free(&text);
    return done;
}

/* An object, or a part of one, goes when its box does. */
static bool move_children(struct voc *voc, const struct element *parent, bool is_root, enum cut *own_cut) {
    struct rewriter *rewriter = voc->rewriter;
    bool has_box = false;
    FOR_EACH_CHILD (child, parent) {
        const bool is_box = is_element(child, " bndbox robndbox "), is_object = is_element(child, " object ");
        const struct bytes name = element_name(child);
        enum cut cut = CUT_NONE;
        if (is_element(parent, " object ") && (is_box || is_element(child, " polygon ")))
            name_object_in_xml(rewriter, child_text(parent, " name "));
        rewriter->object.is_part = !is_element(parent, " object ");
        if (names_shapes(name) && !is_box && !is_element(child, " polygon point ") &&
            trim_spaces(child->inside).size && !moves_nothing(rewriter))
            return fail(voc->error, SAMEPIX_BAD_INPUT,
                        "samepix cannot move a <%.*s>; take it out, or convert the set to COCO",
                        (int)MIN(name.size, 40), name.data);
        if (child->descendants &&
            !(is_element(child, " bndbox ")     ? move_bounds(voc, child, &cut)
              : is_element(child, " robndbox ") ? move_turned(voc, child, &cut)
              : is_element(child, " point ")    ? move_spot(voc, child, &cut)
              : is_element(child, " polygon ")
                  ? move_outline(voc, child, find_child(parent, " bndbox robndbox "), &cut)
                  : move_children(voc, child, false, &cut)))
            return false;
        if (cut == CUT_ALL)
            change_text(rewriter, &voc->changes, element_lines(child, voc->content), "");
        else if (cut && is_object)
            change_text(rewriter, &voc->changes, child_text(child, " truncated "), "1");
        if (is_object && is_root)
            count_object(rewriter, cut);
        *own_cut = is_box || (!has_box && is_element(child, " polygon ")) ? cut : *own_cut;
        has_box |= is_box;
    }
    return true;
}

static bool move_file(struct voc *voc, const struct element *root) {
    struct rewriter *rewriter = voc->rewriter;
    const struct element *size = find_child(root, " size ");
    const struct bytes width = child_text(size, " width "), height = child_text(size, " height "),
                       name = child_text(root, " filename ");
    enum cut unread = CUT_NONE;
    if (!is_element(root, " annotation "))
        return fail(voc->error, SAMEPIX_BAD_INPUT,
                    "this is no Pascal VOC file: its root is not <annotation>");
    change_number(rewriter, &voc->changes, width, rewriter->map.to.width, 0);
    change_number(rewriter, &voc->changes, height, rewriter->map.to.height, 0);
    return check_image_size(rewriter, read_size(width, height), voc->error) &&
           (!rewriter->image->name || !is_image_name(name) ||
            change_name(rewriter, &voc->changes, name, base_name(rewriter->image->name), voc->error)) &&
           move_children(voc, root, true, &unread);
}

static bool rewrite(struct rewriter *rewriter, struct bytes content, samepix_error *error) {
    struct voc voc = {rewriter, content, .error = error};
    struct buffer elements = {0};
    const bool done = xml_parse(content, INT32_MAX, &elements, error) &&
                      move_file(&voc, (const struct element *)elements.data);
    put_changed(rewriter, content, &voc.changes);
    buffer_free(&elements);
    return done;
}

const struct annotation_type voc_type = {
    "Pascal VOC annotations",
    SCOPE_IMAGE,
    "xml",
    .format = &(const struct annotation_format){" xml * ", probe, .rewrite = rewrite},
};
