/* Kernels get their speed from one copy of a loop for each set of constants. A sanitizer would instrument
 * every copy, which takes minutes to compile and checks no more source, so there the compiler chooses. */
#ifndef ENGINE_KERNELS_SPECIALISING_H
#define ENGINE_KERNELS_SPECIALISING_H

#include "base/common.h"

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#undef ALWAYS_INLINE
#undef UNROLLED
#define ALWAYS_INLINE static inline
#define UNROLLED
#endif
#endif

#endif
