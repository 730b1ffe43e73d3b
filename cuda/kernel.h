/* How kernels are declared. A .cu file includes this first and keeps to what C and C++ share, so that nvcc
 * compiles it for the GPU and the C compiler for the tests' emulator. Every block has BLOCK_THREADS threads.
 *
 *   THREAD_KERNEL(name, type, body)   body(const type *arguments, int64_t index), for each index of a count
 *   BLOCK_KERNEL(name, type, body)    body(const type *arguments, uint32_t block, uint32_t thread)
 *   TILE_KERNEL(name, type, shared_type, load, compute, store)
 *                                     three bodies that also get a shared_type *, with barriers between them
 */
#ifndef CUDA_KERNEL_H
#define CUDA_KERNEL_H

#include "base/common.h"

enum { BLOCK_THREADS = 256, WARP_THREADS = 32 };

#if defined(__CUDACC__)

#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1108
#error "samepix needs CUDA 11.8 or later; set NVCC to a newer compiler, or build with CUDA=0"
#endif

#define DEVICE_INLINE static __device__ __forceinline__
#define DEVICE_UNROLLED _Pragma("unroll")
#define DEVICE_UNROLLED_TWICE _Pragma("unroll 2")
/* Naming the blocks that share a multiprocessor keeps the compiler from spilling registers to fit more. */
#define KERNEL_ENTRY(resident_blocks)                                                                        \
    extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, resident_blocks)

#define THREAD_KERNEL(name, type, body)                                                                      \
    KERNEL_ENTRY(2) name(const __grid_constant__ type arguments, const int64_t count) {                      \
        const int64_t index = (int64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x;                             \
        if (index < count)                                                                                   \
            body(&arguments, index);                                                                         \
    }

#define BLOCK_KERNEL(name, type, body)                                                                       \
    KERNEL_ENTRY(3) name(const __grid_constant__ type arguments) {                                           \
        body(&arguments, blockIdx.x, threadIdx.x);                                                           \
    }

#define TILE_KERNEL(name, type, shared_type, load, compute, store)                                           \
    KERNEL_ENTRY(4) name(const __grid_constant__ type arguments) {                                           \
        __shared__ shared_type shared;                                                                       \
        load(&arguments, blockIdx.x, threadIdx.x, &shared);                                                  \
        __syncthreads();                                                                                     \
        compute(&arguments, blockIdx.x, threadIdx.x, &shared);                                               \
        __syncthreads();                                                                                     \
        store(&arguments, blockIdx.x, threadIdx.x, &shared);                                                 \
    }

#elif defined(EMULATED_KERNELS)
#include "emulated_kernel.h"
#endif

#endif
