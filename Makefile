# make              build/samepix and the library
# make test         the tests; needs bats and jq
# make install      under PREFIX, /usr/local by default; also uninstall, dist and deb
# make lint         the linters and type checks
# make conformance  compares with the real libraries
# make bench        times samepix beside its peers
#
# docs/testing.md has the other targets.
# BUILD=DIR builds elsewhere. SANITIZE=address,undefined adds sanitizers. WERROR=1 makes warnings errors.
# CUDA=0 leaves CUDA out.

BUILD ?= build
CFLAGS ?= -O3 -g
OBJCOPY ?= objcopy
VERSION := $(shell sed -n 's/^\#define SAMEPIX_VERSION "\(.*\)"/\1/p' src/samepix.h)
ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wvla -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-unused-parameter -Wno-missing-field-initializers $(if $(WERROR),-Werror)
SANITIZE_FLAGS = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
# Results depend on which operations are fused, so the code says where and the compiler never chooses.
ALL_CFLAGS = -std=c11 -pthread -fPIC -fvisibility=hidden $(WARNINGS) $(SANITIZE_FLAGS) $(CFLAGS) \
	-ffp-contract=off -fno-math-errno -fno-trapping-math
ALL_CPPFLAGS = -Isrc -D_GNU_SOURCE $(CPPFLAGS)
ALL_LDFLAGS = -pthread $(SANITIZE_FLAGS) $(LDFLAGS)
COMMAND_LIBS = -lpng -ljpeg -ldeflate -ljansson -lcsv

objects_in = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(addsuffix /*.c,$1)))
ISA_FOLDER_x86_64 = src/kernels/x86
ISA_FOLDER_aarch64 = src/kernels/arm
LIBRARY_OBJECTS = $(call objects_in,src/base src/chain src/dialects src/kernels $(ISA_FOLDER_$(ARCH)) src/resize src/ops)
PIPELINE_OBJECTS = $(call objects_in,src/formats src/pipeline src/batch src/diagnose)
CLI_OBJECTS = $(call objects_in,src/cli)

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
all: $(BUILD)/samepix $(BUILD)/libsamepix.a $(BUILD)/libsamepix.so

include cuda/cuda.mk
include $(wildcard src/*/*.mk)

# Only a CPU level's own files may use its instructions.
AVX2_FLAGS = -mavx2 -mfma
AVX512_FLAGS = $(AVX2_FLAGS) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mavx512vbmi
isa_flags = $(if $(findstring avx512,$(notdir $1)),$(AVX512_FLAGS),$(if $(findstring avx2,$(notdir $1)),$(AVX2_FLAGS)))

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(if $(filter x86_64,$(ARCH)),$(call isa_flags,$<)) -MMD -MP -c $< -o $@

$(BUILD)/samepix: $(CLI_OBJECTS) $(PIPELINE_OBJECTS) $(LIBRARY_OBJECTS) $(CUDA_OBJECTS)
	$(CC) $(ALL_LDFLAGS) $^ $(COMMAND_LIBS) $(CUDA_LIBS) -lm $(LDLIBS) -o $@

# One object, so that the internal names can be made local.
$(BUILD)/libsamepix.a: $(LIBRARY_OBJECTS)
	$(CC) -r -nostdlib $^ -o $(BUILD)/obj/samepix.o
	$(OBJCOPY) --localize-hidden $(BUILD)/obj/samepix.o
	rm -f $@
	$(AR) rcs $@ $(BUILD)/obj/samepix.o

SONAME = libsamepix.so.$(firstword $(subst ., ,$(VERSION)))
$(BUILD)/libsamepix.so: $(LIBRARY_OBJECTS)
	$(CC) $(ALL_LDFLAGS) -shared -Wl,-soname,$(SONAME) $^ -lm -o $@

clean:
	rm -rf $(BUILD)

include $(wildcard tests/*.mk scripts/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
