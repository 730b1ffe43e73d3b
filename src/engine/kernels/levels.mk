# Only a CPU level's own files may use its instructions.
AVX2_FLAGS = -mavx2 -mfma
AVX512_FLAGS = $(AVX2_FLAGS) -mavx512f -mavx512bw -mavx512dq -mavx512vl
FLAGS_avx2_vnni.c = -mavxvnni
FLAGS_avx512_vnni.c = -mavx512vnni
FLAGS_avx512_rows.c = -mavx512vnni
FLAGS_avx512_blocks.c = -mavx512vnni -mavx512vbmi
FLAGS_neon_dotprod.c = -march=armv8.2-a+dotprod
x86_64_flags = $(if $(findstring avx512,$1),$(AVX512_FLAGS),$(if $(findstring avx2,$1),$(AVX2_FLAGS)))
isa_flags = $(call $(ARCH)_flags,$(notdir $1)) $(FLAGS_$(notdir $1))
