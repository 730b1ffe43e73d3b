# Only a CPU level's own files may use its instructions.
AVX2_FLAGS = -mavx2 -mfma
AVX512_FLAGS = $(AVX2_FLAGS) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mavx512vbmi
x86_64_flags = $(if $(findstring avx512,$(notdir $1)),$(AVX512_FLAGS),$(if $(findstring avx2,$(notdir $1)),$(AVX2_FLAGS)))
isa_flags = $(call $(ARCH)_flags,$1)
