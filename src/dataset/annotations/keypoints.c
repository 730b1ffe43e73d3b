#include "dataset/annotations/keypoints.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/io/json_scan.h"
#include "base/number.h"

static bool is_whole_below(double value, int limit) {
    return value >= 0 && value < limit && value == floor(value);
}

bool parse_keypoint_shape(void *shape, const char *text, samepix_error *error) {
    char list[32];
    double numbers[2];
    int count;
    snprintf(list, sizeof list, "%s", text);
    if (strpbrk(list, "xX"))
        *strpbrk(list, "xX") = ',';
    if (!strcasecmp(text, "none"))
        *(struct keypoint_shape *)shape = (struct keypoint_shape){NO_KEYPOINTS};
    else if (parse_real_list(list, numbers, 2, &count, error) && count == 2 &&
             is_whole_below(numbers[0] - 1, MAX_KEYPOINTS) && is_whole_below(numbers[1] - 2, 2))
        *(struct keypoint_shape *)shape = (struct keypoint_shape){(int32_t)numbers[0], (int32_t)numbers[1]};
    else
        return fail(error, SAMEPIX_BAD_REQUEST, "'%.80s' is not none, Kx2 or Kx3 with K from 1 to %d", text,
                    MAX_KEYPOINTS);
    return true;
}

bool parse_keypoint_order(void *order, const char *text, samepix_error *error) {
    struct keypoint_order *parsed = order;
    double places[MAX_KEYPOINTS];
    bool is_taken[MAX_KEYPOINTS] = {false};
    if (!parse_real_list(text, places, MAX_KEYPOINTS, &parsed->count, error))
        return false;
    for (int index = 0; index < parsed->count; index++) {
        if (!is_whole_below(places[index], parsed->count) || is_taken[(int)places[index]])
            return fail(error, SAMEPIX_BAD_REQUEST, "the list must hold each number from 0 to %d once",
                        parsed->count - 1);
        parsed->at[index] = (int16_t)places[index];
        is_taken[parsed->at[index]] = true;
    }
    return true;
}

bool check_keypoint_order(const struct keypoint_order *order, size_t count, samepix_error *error) {
    if (!order || !order->count)
        return fail(
            error, SAMEPIX_BAD_REQUEST,
            "a mirror exchanges left and right keypoints, and nothing says which they are; give their "
            "new order with --keypoint-flip, or as flip_idx in data.yaml");
    return (size_t)order->count == count ||
           fail(error, SAMEPIX_BAD_INPUT, "it has %zu keypoints, and the order for a mirror has %d", count,
                order->count);
}

static bool has_at(struct bytes name, size_t at, const char *word) {
    return at + strlen(word) <= name.size && !strncasecmp((const char *)name.data + at, word, strlen(word));
}

/* The names have their quotes, so a quote in a word here ties it to the start or the end. */
static bool are_left_and_right(struct bytes left, struct bytes right) {
    static const char *const sides[][2] = {{"left", "right"}, {"\"l_", "\"r_"}, {"_l\"", "_r\""},
                                           {"\"l-", "\"r-"},  {"-l\"", "-r\""}, {"_l_", "_r_"}};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        const size_t left_length = strlen(sides[side][0]), right_length = strlen(sides[side][1]);
        if (left.size + right_length != right.size + left_length)
            continue;
        for (size_t at = 0; at < left.size && (!at || left.data[at - 1] == right.data[at - 1]); at++)
            if (has_at(left, at, sides[side][0]) && has_at(right, at, sides[side][1]) &&
                !memcmp(left.data + at + left_length, right.data + at + right_length,
                        left.size - at - left_length))
                return true;
    }
    return false;
}

void keypoint_order_from_names(struct bytes list, struct keypoint_order *order) {
    struct bytes names[MAX_KEYPOINTS];
    struct scanner scanner = scanner_of(list);
    int16_t count = 0;
    order->count = 0;
    for (const bool is_list = scan_enter(&scanner, '['); is_list && scan_item(&scanner); count++) {
        if (count == MAX_KEYPOINTS)
            return;
        names[count] = scan_value(&scanner);
        order->at[count] = count;
    }
    for (int16_t left = 0; left < count; left++) {
        for (int16_t right = 0; right < count && order->at[left] == left; right++) {
            if (order->at[right] == right && are_left_and_right(names[left], names[right])) {
                order->at[left] = right;
                order->at[right] = left;
                order->count = count;
            }
        }
    }
}
