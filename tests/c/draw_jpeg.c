/* Writes a JPEG that no stored input could be: [SAMPLING=2x1] draw_jpeg WIDTH HEIGHT [SCANS] > FILE. */
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

enum { MAX_SCANS = 3 * 63 + 1 };

int main(int argc, char **argv) {
    struct jpeg_compress_struct info;
    struct jpeg_error_mgr errors;
    jpeg_scan_info scans[MAX_SCANS] = {{3, {0, 1, 2}}};
    if (argc < 3)
        return 2;
    info.err = jpeg_std_error(&errors);
    jpeg_create_compress(&info);
    jpeg_stdio_dest(&info, stdout);
    info.image_width = (JDIMENSION)strtoul(argv[1], NULL, 10);
    info.image_height = (JDIMENSION)strtoul(argv[2], NULL, 10);
    info.input_components = 3;
    info.in_color_space = JCS_RGB;
    jpeg_set_defaults(&info);
    const char *sampling = getenv("SAMPLING");
    if (sampling) {
        info.comp_info[0].h_samp_factor = sampling[0] - '0';
        info.comp_info[0].v_samp_factor = sampling[2] - '0';
    }
    if (argc > 3) {
        for (int scan = 1; scan < MAX_SCANS; scan++)
            scans[scan] = (jpeg_scan_info){1, {(scan - 1) % 3}, (scan + 2) / 3, (scan + 2) / 3};
        info.scan_info = scans;
        info.num_scans = (int)strtol(argv[3], NULL, 10);
    }
    jpeg_start_compress(&info, TRUE);
    JSAMPROW row = malloc((size_t)info.image_width * 3 + 256);
    for (size_t at = 0; at < (size_t)info.image_width * 3 + 256; at++)
        row[at] = (JSAMPLE)(at / 5);
    while (info.next_scanline < info.image_height)
        jpeg_write_scanlines(&info, &(JSAMPROW){row + info.next_scanline % 256}, 1);
    jpeg_finish_compress(&info);
    jpeg_destroy_compress(&info);
    free(row);
    return 0;
}
