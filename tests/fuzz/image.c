/* From decoding to output. The file's length picks the recipe and the format. */
#include "run_recipe.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const recipes[] = {
        "",
        "--size 13x7 --allow-truncated",
        "--short 9 --exif apply --color rgba --crop 11",
        "--size 5 --draft --color gray --allow-truncated",
        "--size 40x9 --like opencv --fit pad --background red",
        "--size 6 --like torch --mode bicubic --input-layout chw",
        "--box 1,1,3,4 --color rgb --jpeg-dct fast",
        "--to-srgb --color rgb --allow-truncated",
        "--to-srgb --region 5,3,11,8",
        "--region 1,7,3,8 --allow-truncated",
        "--mask --size 9",
    };
    static const enum format formats[] = {FORMAT_NPY,  FORMAT_PNG, FORMAT_JPEG, FORMAT_WEBP,
                                          FORMAT_TIFF, FORMAT_GIF, FORMAT_BMP,  FORMAT_NETPBM};
    /* What breaks in these two is their libraries' to find. */
    const enum format input = format_of_content(data, size);
    if (input != FORMAT_AVIF && input != FORMAT_HEIC)
        run_recipe(recipes[size % COUNT_OF(recipes)], data, size, formats[size % COUNT_OF(formats)]);
    return 0;
}
