# Sets CUDA_OBJECTS and CUDA_LIBS for the command. The host code is plain C and is always built; only the driver
# that it is linked with varies. CUDA=0 leaves the kernels out, and CUDA=1 insists on them.
NVCC ?= nvcc
NVCC_PATH := $(shell command -v $(NVCC))
CUDA ?= $(if $(NVCC_PATH),1,0)
# Code for sm_80 also runs on sm_86 and sm_89. Later GPUs compile the PTX.
CUDA_ARCHS ?= 75 80 90

CUDA_HOST_SOURCES = $(filter-out cuda/absent.c cuda/loader.c,$(wildcard cuda/*.c cuda/ops/*.c))
CUDA_KERNEL_SOURCES = $(wildcard cuda/kernels/*.cu cuda/ops/*.cu)
CUDA_DRIVER = $(if $(filter 0,$(CUDA)),absent,loader)
CUDA_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(CUDA_HOST_SOURCES) cuda/$(CUDA_DRIVER).c)
CUDA_LIBS = $(if $(filter 0,$(CUDA)),,-ldl)
CUDA_IMAGES = $(patsubst %.cu,$(BUILD)/obj/%.fatbin,$(CUDA_KERNEL_SOURCES))
ALL_CPPFLAGS += -Icuda

# Rewritten when a setting or the list of kernels changes, so that the programs follow.
CUDA_SETTINGS = $(CUDA_DRIVER) $(CUDA_KERNEL_SOURCES)
$(BUILD)/obj/cuda/settings: FORCE
	@mkdir -p $(@D)
	@echo '$(CUDA_SETTINGS)' | cmp -s - $@ || echo '$(CUDA_SETTINGS)' > $@
.PHONY: FORCE
$(BUILD)/obj/cuda/absent.o $(BUILD)/obj/cuda/loader.o: $(BUILD)/obj/cuda/settings

# The same arithmetic as the CPU: nothing fused unless written, subnormals kept, division and roots exact.
NVCC_FLAGS = -std=c++17 --fmad=false --ftz=false --prec-div=true --prec-sqrt=true \
	$(if $(WERROR),-Werror all-warnings) $(NVCCFLAGS)
CUDA_PTX = compute_$(firstword $(CUDA_ARCHS))

# NAME.report keeps what the compiler says of registers and spills.
$(BUILD)/obj/%.fatbin: %.cu
	@mkdir -p $(@D)
	$(NVCC) -Isrc -Icuda $(NVCC_FLAGS) -arch=$(CUDA_PTX) $(addprefix -code=,$(CUDA_PTX) $(addprefix sm_,$(CUDA_ARCHS))) \
		-Xptxas -v -MMD -MP -MF $@.d -fatbin $< -o $@ 2> $(@:.fatbin=.report) || { cat $(@:.fatbin=.report) >&2; false; }

CUDA_LOADER_FLAGS = -isystem $(dir $(realpath $(NVCC_PATH)))../include \
	-DCUDA_TARGETS='"$(addprefix sm_,$(CUDA_ARCHS)) $(CUDA_PTX)"' \
	-DCUDA_IMAGES='$(foreach image,$(CUDA_IMAGES),IMAGE(image_$(subst -,_,$(basename $(notdir $(image)))),"$(image)"))'
$(BUILD)/obj/cuda/loader.o: $(CUDA_IMAGES)
$(BUILD)/obj/cuda/loader.o: private ALL_CPPFLAGS += $(CUDA_LOADER_FLAGS)
