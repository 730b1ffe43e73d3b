# Sets CUDA_OBJECTS and CUDA_LIBS for the command. The host code is plain C and is always built; only the driver
# that it is linked with varies. CUDA=0 leaves the kernels out, and CUDA=1 insists on them.
NVCC ?= nvcc
NVCC_PATH := $(shell command -v $(NVCC))
CUDA ?= $(if $(NVCC_PATH),1,0)
ifneq ($(CUDA),0)
# Code for sm_80 also runs on sm_86 and sm_89, and so on in each generation. Later GPUs compile the PTX.
CUDA_KNOWN_ARCHS := $(patsubst sm_%,%,$(shell $(NVCC) --list-gpu-code))
CUDA_ARCHS ?= $(filter $(CUDA_KNOWN_ARCHS),75 80 90 100 120)
# The PTX is for the lowest of them, so that every one can be made from it.
CUDA_PTX := compute_$(firstword $(shell printf '%s\n' $(or $(CUDA_ARCHS),75) | tr -d a-z | sort -n))
endif

CUDA_HOST_SOURCES = $(filter-out cuda/absent.c cuda/loader.c,$(wildcard cuda/*.c cuda/ops/*.c))
CUDA_KERNEL_SOURCES = $(wildcard cuda/kernels/*.cu cuda/ops/*.cu)
CUDA_DRIVER = $(if $(filter 0,$(CUDA)),absent,loader)
CUDA_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(CUDA_HOST_SOURCES) cuda/$(CUDA_DRIVER).c)
CUDA_LIBS = $(if $(filter 0,$(CUDA)),,-ldl)
CUDA_IMAGES = $(patsubst %.cu,$(BUILD)/obj/%.fatbin,$(CUDA_KERNEL_SOURCES))
ALL_CPPFLAGS += -Icuda

# Each of these files is rewritten when its setting changes, so that what depends on it follows.
CUDA_SETTING_driver = $(CUDA_DRIVER) $(CUDA_KERNEL_SOURCES)
CUDA_SETTING_archs = $(CUDA_ARCHS)
CUDA_SETTING_ptx = $(CUDA_PTX) $(NVCCFLAGS)
$(BUILD)/obj/cuda/driver $(BUILD)/obj/cuda/ptx $(BUILD)/obj/cuda/archs: FORCE
	@mkdir -p $(@D)
	@echo '$(CUDA_SETTING_$(@F))' | cmp -s - $@ || echo '$(CUDA_SETTING_$(@F))' > $@
.PHONY: FORCE
$(BUILD)/obj/cuda/absent.o $(BUILD)/obj/cuda/loader.o: $(BUILD)/obj/cuda/driver

# The same arithmetic as the CPU: nothing fused unless written, subnormals kept, division and roots exact.
NVCC_FLAGS = -std=c++17 --fmad=false --ftz=false --prec-div=true --prec-sqrt=true \
	$(if $(WERROR),-Werror all-warnings) $(NVCCFLAGS)

$(BUILD)/obj/%.ptx: %.cu $(BUILD)/obj/cuda/ptx
	@mkdir -p $(@D)
	$(NVCC) -Isrc -Icuda $(NVCC_FLAGS) -arch=$(CUDA_PTX) -MMD -MP -MF $@.d -MT $@ -ptx $< -o $@

# NAME.report keeps what the assembler says of registers and spills. The PTX is left as text, for the tests' emulator.
$(BUILD)/obj/%.fatbin: $(BUILD)/obj/%.ptx $(BUILD)/obj/cuda/archs
	$(NVCC) $(NVCC_FLAGS) -arch=$(CUDA_PTX) $(addprefix -code=,$(CUDA_PTX) $(addprefix sm_,$(CUDA_ARCHS))) \
		-Xptxas -v -Xfatbin -compress=false -fatbin $< -o $@ 2> $(@:.fatbin=.report) || { cat $(@:.fatbin=.report) >&2; false; }

# Toolkits keep cuda.h in different places, so nvcc is asked where.
CUDA_INCLUDE = $(shell $(NVCC) --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^.. INCLUDES="-I\([^"]*\)".*/-isystem \1/p')
CUDA_LOADER_FLAGS = $(CUDA_INCLUDE) \
	-DCUDA_TARGETS='"$(strip $(addprefix sm_,$(CUDA_ARCHS)) $(CUDA_PTX))"' \
	-DCUDA_IMAGES='$(foreach image,$(CUDA_IMAGES),IMAGE(image_$(subst -,_,$(basename $(notdir $(image)))),"$(image)"))'
$(BUILD)/obj/cuda/loader.o: $(CUDA_IMAGES)
$(BUILD)/obj/cuda/loader.o: private ALL_CPPFLAGS += $(CUDA_LOADER_FLAGS)
tidy/cuda/loader.c: TIDY_FLAGS += $(CUDA_LOADER_FLAGS)
