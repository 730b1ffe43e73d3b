#include "codecs/unread.h"

#include "codecs/codec.h"

#define MAGIC(offset, text)                                                                                  \
    { offset, sizeof(text) - 1, text }

struct magic {
    size_t offset, size;
    const char *bytes;
};

struct kind {
    const char *text;
    struct magic magics[6];
    const char *extensions[6];
};

/* A short magic is followed by what tells it from text. */
static const struct kind images[] = {
    {"a JPEG XL image", {MAGIC(0, "\377\12"), MAGIC(0, "\0\0\0\14JXL ")}, {"jxl"}},
    {"a JPEG 2000 image", {MAGIC(0, "\0\0\0\14jP  "), MAGIC(0, "\377O\377Q")}, {"jp2", "j2k", "jpx"}},
    {"a PAM image", {MAGIC(0, "P7\n")}, {"pam"}},
    {"an OpenEXR image", {MAGIC(0, "v/1\1")}, {"exr"}},
    {"a Radiance image", {MAGIC(0, "#?RADIANCE"), MAGIC(0, "#?RGBE")}},
    {"a Photoshop image", {MAGIC(0, "8BPS\0")}, {"psd"}},
    {"a QOI image", {MAGIC(0, "qoif\0")}, {"qoi"}},
    {"a TGA image", .extensions = {"tga"}},
    {"a DICOM image", {MAGIC(128, "DICM")}, {"dcm", "dicom"}},
    {"a camera's raw image", {MAGIC(4, "ftypcrx ")}, {"dng", "cr2", "cr3", "nef", "arw", "raf"}},
    {"a bitmap with no file header", .extensions = {"dib"}},
};

static const struct kind others[] = {
    {"a video", {MAGIC(4, "ftyp"), MAGIC(8, "AVI "), MAGIC(0, "\32E\337\243")}},
    {"a zip or .npz archive", {MAGIC(0, "PK\3\4")}},
    {"a gzip file", {MAGIC(0, "\37\213")}},
    {"a PDF document", {MAGIC(0, "%PDF")}},
    {"a Git LFS pointer", {MAGIC(0, "version https:")}},
    {"HTML or XML text", {MAGIC(0, "<")}},
    {"a PNG with a damaged signature", {MAGIC(1, "PNG")}},
};

static const char *find_by_content(const struct kind *kinds, size_t count, const uint8_t *bytes,
                                   size_t size) {
    for (const struct kind *kind = kinds; kind < kinds + count; kind++)
        for (const struct magic *magic = kind->magics; magic < kind->magics + COUNT_OF(kind->magics); magic++)
            if (magic->size && size >= magic->offset + magic->size &&
                !memcmp(bytes + magic->offset, magic->bytes, magic->size))
                return kind->text;
    return NULL;
}

const char *unread_image_of_content(const uint8_t *bytes, size_t size) {
    return find_by_content(images, COUNT_OF(images), bytes, size);
}

const char *unread_image_of_path(const char *path) {
    const char *dot = strrchr(path, '.');
    int unused;
    for (const struct kind *kind = images; dot && kind < images + COUNT_OF(images); kind++)
        for (size_t index = 0; index < COUNT_OF(kind->extensions); index++)
            if (name_find((const struct name[]){{kind->extensions[index]}, {NULL}}, dot + 1, &unused))
                return kind->text;
    return NULL;
}

bool fail_unread(const uint8_t *bytes, size_t size, samepix_error *error) {
    if (!size)
        return fail(error, SAMEPIX_BAD_INPUT, "the file is empty");
    const char *image = unread_image_of_content(bytes, size),
               *kind = image ? image : find_by_content(others, COUNT_OF(others), bytes, size);
    return fail(error, image ? SAMEPIX_UNAVAILABLE : SAMEPIX_BAD_INPUT,
                "not a PNG, JPEG or other image that samepix reads%s%s", kind ? ": it looks like " : "",
                kind ? kind : "");
}
