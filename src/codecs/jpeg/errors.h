/* libjpeg reports errors by calling a function that must not return. */
#ifndef CODECS_JPEG_ERRORS_H
#define CODECS_JPEG_ERRORS_H

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

/* Only now: it numbers the messages by the version that jpeglib.h defines. */
#include <jerror.h>

#include "base/error.h"

/* Set `error` and call setjmp(escape) before each use of libjpeg. */
struct jpeg_errors {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    samepix_error *error;
    bool saw_damage; /* in the pixel data, which libjpeg reads through */
};

#define PRECISION_MESSAGE "JPEG of %d bits a sample is not supported; convert the file to PNG"

struct jpeg_error_mgr *jpeg_errors_init(struct jpeg_errors *errors);
/* For our own callbacks, once they have set the error. */
_Noreturn void jpeg_escape(struct jpeg_error_mgr *manager);

#endif
