/* What Debian's static libraries need, to go into a wheel for glibc 2.28. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc and the linker chose the names */

/* The libraries were compiled for programs, which have these among their own data. */
extern FILE *__real_stdin, *__real_stdout, *__real_stderr;
FILE *__wrap_stdin, *__wrap_stdout, *__wrap_stderr;

__attribute__((constructor)) static void copy_streams(void) {
    __wrap_stdin = __real_stdin;
    __wrap_stdout = __real_stdout;
    __wrap_stderr = __real_stderr;
}

/* New in glibc 2.32. Zero says that there may be threads. */
char __libc_single_threaded;

/* NOLINTEND(bugprone-reserved-identifier) */

/* New in glibc 2.36. Expat salts its hash tables with it. */
void arc4random_buf(void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = getrandom((char *)bytes + done, size - done, 0);
        if (count < 0 && errno != EINTR)
            abort();
        done += count > 0 ? (size_t)count : 0;
    }
}

/* In place of JBIG-KIT. libtiff links it, and it is under the GPL, which would then cover the whole wheel.
 * With these, a TIFF with JBIG compression fails to decode, as in Pillow's wheels. The arguments are left
 * out, since none is read. */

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
