#include "codecs/jpeg/errors.h"

_Noreturn void jpeg_escape(struct jpeg_error_mgr *manager) {
    longjmp(((struct jpeg_errors *)manager)->escape, 1);
}

/* Only some releases of the library read these, and which files samepix takes must not depend on that. Every
 * release reports a frame header, as an error or a trace, while its marker is still the current one. */
static void refuse_lossless(j_common_ptr info) {
    const int marker = info->is_decompressor ? ((j_decompress_ptr)info)->unread_marker : 0;
    if ((marker & 0xf3) != 0xc3 || ((j_decompress_ptr)info)->input_scan_number)
        return;
    error_set(((struct jpeg_errors *)info->err)->error, SAMEPIX_UNAVAILABLE,
              "lossless JPEG is not supported; convert the file to PNG");
    jpeg_escape(info->err);
}

static void report_error(j_common_ptr info) {
    refuse_lossless(info);
    samepix_error *error = ((struct jpeg_errors *)info->err)->error;
    char text[JMSG_LENGTH_MAX];
    info->err->format_message(info, text);
    const int code = info->err->msg_code;
    if (code == JERR_OUT_OF_MEMORY)
        (void)fail_memory(error);
    else if (code == JERR_BAD_PRECISION)
        error_set(error, SAMEPIX_UNAVAILABLE, PRECISION_MESSAGE, info->err->msg_parm.i[0]);
    else
        error_set(error, code == JERR_SOF_UNSUPPORTED ? SAMEPIX_UNAVAILABLE : SAMEPIX_BAD_INPUT,
                  "cannot %s JPEG: %s", info->is_decompressor ? "decode" : "encode", text);
    jpeg_escape(info->err);
}

static void note_warning(j_common_ptr info, int level) {
    refuse_lossless(info);
    int code = info->err->msg_code;
    if (level < 0 && (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_ARITH_BAD_CODE ||
                      code == JWRN_MUST_RESYNC))
        ((struct jpeg_errors *)info->err)->saw_damage = true;
}

struct jpeg_error_mgr *jpeg_errors_init(struct jpeg_errors *errors) {
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = report_error;
    errors->manager.emit_message = note_warning;
    return &errors->manager;
}
