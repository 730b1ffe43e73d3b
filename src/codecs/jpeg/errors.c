#include "codecs/jpeg/errors.h"

_Noreturn void jpeg_escape(struct jpeg_error_mgr *manager) {
    longjmp(((struct jpeg_errors *)manager)->escape, 1);
}

static void report_error(j_common_ptr info) {
    samepix_error *error = ((struct jpeg_errors *)info->err)->error;
    char text[JMSG_LENGTH_MAX];
    info->err->format_message(info, text);
    const int code = info->err->msg_code;
    const bool may_be_sound = code == JERR_SOF_UNSUPPORTED || code == JERR_BAD_PRECISION;
    if (code == JERR_OUT_OF_MEMORY)
        (void)fail_memory(error);
    else
        error_set(error, may_be_sound ? SAMEPIX_UNAVAILABLE : SAMEPIX_BAD_INPUT, "cannot %s JPEG: %s",
                  info->is_decompressor ? "decode" : "encode", text);
    jpeg_escape(info->err);
}

static void note_warning(j_common_ptr info, int level) {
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
