/* The list of file formats. A new one is a row here, and a file that defines its struct codec. */
#ifndef CODECS_TABLE_H
#define CODECS_TABLE_H

/* ROW(id, codec, name), and ALSO(id, name) for each further name. Names are file extensions too. */
/* clang-format off */
#define EACH_PICTURE_FORMAT(ROW, ALSO) \
    ROW(FORMAT_PNG, png_codec, "png") ALSO(FORMAT_PNG, "apng") \
    ROW(FORMAT_JPEG, jpeg_codec, "jpeg") ALSO(FORMAT_JPEG, "jpg") ALSO(FORMAT_JPEG, "jpe") ALSO(FORMAT_JPEG, "jfif") \
    ROW(FORMAT_WEBP, webp_codec, "webp") \
    ROW(FORMAT_TIFF, tiff_codec, "tiff") ALSO(FORMAT_TIFF, "tif") ALSO(FORMAT_TIFF, "btf") \
    ROW(FORMAT_AVIF, avif_codec, "avif") \
    ROW(FORMAT_GIF, gif_codec, "gif") \
    ROW(FORMAT_BMP, bmp_codec, "bmp") \
    ROW(FORMAT_NETPBM, netpbm_codec, "pnm") ALSO(FORMAT_NETPBM, "ppm") ALSO(FORMAT_NETPBM, "pgm") \
    ALSO(FORMAT_NETPBM, "pbm") ALSO(FORMAT_NETPBM, "pfm")

/* Those that are read as well as written. */
#define EACH_IMAGE_FORMAT(ROW, ALSO) \
    EACH_PICTURE_FORMAT(ROW, ALSO) \
    ROW(FORMAT_NPY, npy_codec, "npy")

#define EACH_WRITTEN_FORMAT(ROW, ALSO) \
    EACH_IMAGE_FORMAT(ROW, ALSO) \
    ROW(FORMAT_RAW, raw_codec, "raw") ALSO(FORMAT_RAW, "bin") \
    ROW(FORMAT_TXT, text_codec, "txt") \
    ROW(FORMAT_SAFETENSORS, safetensors_codec, "safetensors")

/* With those that are only read. */
#define EACH_FORMAT(ROW, ALSO) \
    EACH_WRITTEN_FORMAT(ROW, ALSO) \
    ROW(FORMAT_HEIC, heic_codec, "heic") ALSO(FORMAT_HEIC, "heif") ALSO(FORMAT_HEIC, "hif")
/* clang-format on */

/* Entries for a table of struct name, each with its comma: {NAMES_OF(EACH_FORMAT){NULL, 0}}. */
#define NAMES_OF(EACH) EACH(NAME_OF_ROW, NAME_OF_SYNONYM)
#define NAME_OF_ROW(id, codec, name) {name, id},
#define NAME_OF_SYNONYM(id, name) {name, id},

#define ID_OF_ROW(id, codec, name) id,
#define NO_SYNONYM(id, name)

enum format { FORMAT_UNKNOWN, EACH_FORMAT(ID_OF_ROW, NO_SYNONYM) FORMAT_COUNT };

#endif
