/* Takes the place of JBIG-KIT in the wheel. Debian's libtiff links it, and it is under the GPL, which would
 * then cover the whole wheel. With these, a TIFF with JBIG compression fails to decode, as in Pillow's
 * wheels. The arguments are left out, since none is read. */

enum { JBIG_NOT_IMPLEMENTED = 0x70 };

#define REFUSES(name)                                                                                        \
    int name(void);                                                                                          \
    int name(void) {                                                                                         \
        return JBIG_NOT_IMPLEMENTED;                                                                         \
    }

REFUSES(jbg_dec_init)
REFUSES(jbg_newlen)
REFUSES(jbg_dec_in)
REFUSES(jbg_dec_getsize)
REFUSES(jbg_dec_getimage)
REFUSES(jbg_dec_free)
REFUSES(jbg_enc_init)
REFUSES(jbg_enc_out)
REFUSES(jbg_enc_free)

const char *jbg_strerror(void);
const char *jbg_strerror(void) {
    return "the wheel of samepix has no JBIG decoder";
}
