/* How kernels are declared. A .cu file includes this first. Every block has BLOCK_THREADS threads.
 *
 *   THREAD_KERNEL(name, type, body)  body(const type *arguments, int64_t index), for each index of a count
 *   BLOCK_KERNEL(name, blocks, type, body)
 *                                    body(const type *arguments, uint32_t block, uint32_t thread). Naming the
 *                                    `blocks` that share a multiprocessor keeps the compiler from spilling
 *                                    registers to fit more.
 */
#ifndef CUDA_KERNEL_H
#define CUDA_KERNEL_H

#include "base/common.h"

enum { BLOCK_THREADS = 256, WARP_THREADS = 32, WARPS = BLOCK_THREADS / WARP_THREADS };

#ifdef __CUDACC__

#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1108
#error "samepix needs CUDA 11.8 or later; set NVCC to a newer compiler, or build with CUDA=0"
#endif

#define DEVICE_INLINE static __device__ __forceinline__
#undef UNROLLED
#define UNROLLED _Pragma("unroll")
#define KERNEL_ENTRY(blocks) extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, blocks)

#define THREAD_KERNEL(name, type, body)                                                                      \
    KERNEL_ENTRY(2) name(const __grid_constant__ type arguments, const int64_t count) {                      \
        const int64_t index = (int64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x;                             \
        if (index < count)                                                                                   \
            body(&arguments, index);                                                                         \
    }

#define BLOCK_KERNEL(name, blocks, type, body)                                                               \
    KERNEL_ENTRY(blocks) name(const __grid_constant__ type arguments) {                                      \
        body(&arguments, blockIdx.x, threadIdx.x);                                                           \
    }

#endif

#endif
