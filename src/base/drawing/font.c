#include "base/drawing/font.h"

#include "base/common.h"

enum { CURVE_SEGMENTS = 6, SPACE_WIDTH = 2 };

/* A point is two hexadecimal digits, x then y. Points in a row are joined by lines; one after '~' is the
 * control point of a quadratic curve. A space lifts the pen. */
// clang-format off
#define BOWL "23~030607~0A2A3A~5A5756~533323"
// NOLINTBEGIN(bugprone-suspicious-missing-comma): BOWL is joined to a stem on purpose.
static const char *const strokes[128] = {
    ['!'] = "0007 0A0A",            ['"'] = "0003 2023",            ['#'] = "301A 604A 1373 0767",
    ['$'] = "62~5131~0103~0535~6567~6939~1908 303B",                ['\''] = "0003",
    ['%'] = "20~0002~0424~4442~4020 76~5658~5A7A~9A98~9676 802A",   ['('] = "20~0306~092C",
    ['&'] = "7A24~1312~1030~5052~5325~0608~0A3A~6A75",              [')'] = "00~2326~290C",
    ['*'] = "2025 0144 4104",       ['+'] = "3339 0666",            [','] = "191A0C",
    ['-'] = "0636",                 ['.'] = "090A",                 ['/'] = "400B",
    ['0'] = "20~000406~0A2A3A~5A5654~503020",                       ['1'] = "02303A 1A5A",
    ['2'] = "01~102030~5052~54360A5A",
    ['3'] = "01~102030~5052~5525~5557~5A3A2A~1A09",                 ['4'] = "4A400767",
    ['5'] = "50100424~5457~5A2A~1A09",
    ['6'] = "40~000507~0A2A3A~5A57~5434~1406",                      ['7'] = "00502A",
    ['8'] = "20~0002~0425~5658~5A3A2A~0A08~0635~5452~503020",
    ['9'] = "1A~5A5553~503020~0003~0626~4654",                      [':'] = "0304 090A",
    [';'] = "1314 191A0C",          ['<'] = "630669",               ['='] = "0464 0868",
    ['>'] = "036609",               ['?'] = "01~1020~5052~5435~2627 2A2A",
    ['@'] = "6467~6979~9995~9050~0005~0B5B 64~5343~2326~2848~5867",
    ['A'] = "0A408A 1777",          ['B'] = "000A3A~6A67~6535 0535~5552~503000",
    ['C'] = "71~6040~0005~0A4A~6A79",                               ['D'] = "000A2A~7A75~702000",
    ['E'] = "50000A5A 0545",        ['F'] = "50000A 0545",          ['G'] = "71~6040~0005~0A4A~6A797545",
    ['H'] = "000A 606A 0565",       ['I'] = "0020 101A 0A2A",       ['J'] = "4047~4A2A~0A08",
    ['K'] = "000A 6006 246A",       ['L'] = "000A5A",               ['M'] = "0A0047808A",
    ['N'] = "0A006A60",             ['O'] = "40~0005~0A4A~8A85~8040",
    ['P'] = "0A0030~6063~663606",   ['Q'] = "40~0005~0A4A~8A85~8040 588C",
    ['R'] = "0A0030~6063~653505 356A",
    ['S'] = "61~5030~0002~0435~6668~6A3A~1A09",                     ['T'] = "0060 303A",
    ['U'] = "0006~0A3A~6A6660",     ['V'] = "004A80",               ['W'] = "002A528AA0",
    ['X'] = "006A 600A",            ['Y'] = "003560 353A",          ['Z'] = "00600A6A",
    ['['] = "20000C2C",             ['\\'] = "004B",                [']'] = "00202C0C",
    ['^'] = "043064",               ['_'] = "0C6C",                 ['`'] = "0022",
    ['a'] = "1333~53555A 5636~0608~0A2A~4A58",                      ['b'] = "000A " BOWL,
    ['c'] = "54~4333~030607~0A3A~4A59",                             ['d'] = "505A " BOWL,
    ['e'] = "0656~533323~030607~0A3A~4A59",                         ['f'] = "4030~10121A 0333",
    ['g'] = "535A~5D2D1D " BOWL,    ['h'] = "000A 05~1333~53555A",  ['i'] = "030A 0000",
    ['j'] = "232B~2D0D 2020",       ['k'] = "000A 4307 265A",       ['l'] = "0008~0A1A",
    ['m'] = "030A 05~1323~43454A 45~5363~83858A",                   ['n'] = "030A 05~1333~53555A",
    ['o'] = BOWL,                   ['p'] = "030D " BOWL,           ['q'] = "535D " BOWL,
    ['r'] = "030A 06~1333",         ['s'] = "54~4323~0305~0626~5758~5A3A~1A09",
    ['t'] = "1118~1A3A 0333",       ['u'] = "0308~0A2A~4A58 535A",  ['v'] = "033A63",
    ['w'] = "032A446A83",           ['x'] = "035A 530A",            ['y'] = "033A 633A~2D0D",
    ['z'] = "03530A5A",             ['{'] = "30~1013~1606~1619~1C3C",                ['|'] = "000D",
    ['}'] = "00~2023~2636~2629~2C0C",                               ['~'] = "07~1436~5865",
};
// NOLINTEND(bugprone-suspicious-missing-comma)
// clang-format on

static struct point read_point(const char **cursor, struct glyph *glyph) {
    int values[2];
    for (int axis = 0; axis < 2; axis++, ++*cursor)
        values[axis] = **cursor >= 'A' ? **cursor - 'A' + 10 : **cursor - '0';
    glyph->width = MAX(glyph->width, values[0]);
    return (struct point){values[0], values[1]};
}

static void draw_to(struct glyph *glyph, struct point *pen, struct point end) {
    if (glyph->count < MAX_GLYPH_SEGMENTS) {
        glyph->segments[glyph->count][0] = *pen;
        glyph->segments[glyph->count++][1] = end;
    }
    *pen = end;
}

static struct point between(struct point a, struct point b, double t) {
    return (struct point){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t};
}

void glyph_outline(unsigned char character, struct glyph *glyph) {
    glyph->width = character == ' ' ? SPACE_WIDTH : 0;
    glyph->count = 0;
    const char *cursor = character < COUNT_OF(strokes) ? strokes[character] : NULL;
    cursor = character == ' ' ? "" : cursor ? cursor : strokes['?'];
    while (*cursor) {
        struct point pen = read_point(&cursor, glyph);
        while (*cursor && *cursor != ' ') {
            if (*cursor != '~') {
                draw_to(glyph, &pen, read_point(&cursor, glyph));
                continue;
            }
            cursor++;
            const struct point start = pen, control = read_point(&cursor, glyph);
            const struct point end = read_point(&cursor, glyph);
            for (int step = 1; step <= CURVE_SEGMENTS; step++) {
                const double t = (double)step / CURVE_SEGMENTS;
                draw_to(glyph, &pen, between(between(start, control, t), between(control, end, t), t));
            }
        }
        cursor += *cursor == ' ';
    }
}
