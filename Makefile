# make              build/samepix and the two libraries
# make test         the tests; needs bats and jq
# make install      under PREFIX, /usr/local by default; also uninstall, dist and deb
# make release      the wheels, the sdist and the Debian package, in build/dist
# make lint         the linters and type checks
# make conformance  compares with the real libraries
# make bench        times samepix beside its peers
#
# docs/testing.md has the other targets.
# BUILD=DIR builds elsewhere. SANITIZE=address,undefined adds sanitizers. WERROR=1 makes warnings errors.
# CUDA=0, WEBP=0, TIFF=0, GIF=0, AVIF=0, HEIF=0, LCMS=0, ZSTD=0, XZ=0 and BZIP2=0 leave those out.
# They load on first use. LINK_ALL=1 links them instead, but for CUDA, AVIF and HEIF.

BUILD ?= build
CFLAGS ?= -O3 -g
OBJCOPY ?= objcopy
VERSION := $(shell sed -n 's/^\#define SAMEPIX_VERSION "\(.*\)"/\1/p' src/samepix.h)
ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

LIBRARIES = samepix samepix-pipeline

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
all: $(BUILD)/samepix $(foreach name,$(LIBRARIES),$(BUILD)/lib$(name).a $(BUILD)/lib$(name).so)

# Three layers. Each is every C file in its folders, and uses only the layers before it.
sources_in = $(sort $(shell find $1 -name '*.c'))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$1)
ISA_FOLDER_x86_64 = src/engine/kernels/x86
ISA_FOLDER_aarch64 = src/engine/kernels/arm
OTHER_ISA_FILES = $(addsuffix /%,$(filter-out $(ISA_FOLDER_$(ARCH)),$(ISA_FOLDER_x86_64) $(ISA_FOLDER_aarch64)))
CORE_SOURCES := $(wildcard src/base/*.c) $(filter-out $(OTHER_ISA_FILES),$(call sources_in,src/engine))
PIPELINE_SOURCES := $(call sources_in,src/base/io src/base/drawing src/codecs $(wildcard src/geometry src/steps) src/recipe \
	src/pipeline src/dataset src/api)
COMMAND_SOURCES := $(filter-out src/tools/main.c,$(call sources_in,src/diagnose src/tools))

CORE_OBJECTS = $(call objects_of,$(CORE_SOURCES))
PIPELINE_OBJECTS = $(call objects_of,$(PIPELINE_SOURCES))
COMMAND_OBJECTS = $(call objects_of,$(COMMAND_SOURCES))
MAIN_OBJECT = $(call objects_of,src/tools/main.c)
# What a test program links, beside a CUDA driver.
INTERNAL_OBJECTS = $(COMMAND_OBJECTS) $(PIPELINE_OBJECTS) $(CORE_OBJECTS)

# The libraries of each layer. The core has none.
# The small ones are linked statically, as each shared object costs every run its loading. libarchive's would load a
# dozen others; its static one refers to them too, but only from sections that are dropped unless exported.
STATIC_LIBS = -Wl,--gc-sections,--exclude-libs,libyaml.a:libexpat.a:libutf8proc.a:libarchive.a:libxxhash.a \
	-l:libyaml.a -l:libexpat.a -l:libutf8proc.a -l:libarchive.a -l:libxxhash.a
PIPELINE_LIBS = $(STATIC_LIBS) -lcsv -lpng -ljpeg -ldeflate -lisal -ljansson -lz $(if $(LINK_ALL),$(OPTIONAL_LIBS)) -ldl
OPTIONAL = WEBP TIFF GIF AVIF HEIF LCMS ZSTD XZ BZIP2
LEFT_OUT = $(foreach name,$(OPTIONAL),$(if $(filter 0,$($(name))),$(name)))
OPTIONAL_LIBS = $(foreach name,$(filter-out $(LEFT_OUT),$(OPTIONAL)),$(LIBS_$(name)))
LIBS_WEBP = -lwebpdemux -lwebpmux -lwebp
LIBS_TIFF = -ltiff
LIBS_GIF = -lgif
LIBS_LCMS = -llcms2
LIBS_ZSTD = -lzstd
LIBS_XZ = -llzma
LIBS_BZIP2 = -lbz2

WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wvla -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-unused-parameter -Wno-missing-field-initializers $(if $(WERROR),-Werror)
SANITIZE_FLAGS = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
# Results depend on which operations are fused, so the code says where and the compiler never chooses.
ALL_CFLAGS = -std=c11 -pthread -fPIC -fvisibility=hidden $(WARNINGS) $(SANITIZE_FLAGS) $(CFLAGS) \
	-ffp-contract=off -fno-math-errno -fno-trapping-math
ALL_CPPFLAGS = -Isrc -D_GNU_SOURCE $(CPPFLAGS)
$(BUILD)/obj/src/codecs/%.o $(BUILD)/obj/src/dataset/containers/%.o: \
	ALL_CPPFLAGS += $(addprefix -DWITHOUT_,$(LEFT_OUT)) $(if $(LINK_ALL),-DLINK_ALL)
$(BUILD)/obj/src/codecs/avif/%.o $(BUILD)/obj/src/codecs/heif/%.o: ALL_CPPFLAGS += -ULINK_ALL
ALL_LDFLAGS = -pthread $(SANITIZE_FLAGS) $(LDFLAGS)

# isa_flags gives the files of a CPU level their instructions.
include src/engine/kernels/levels.mk
# CUDA_OBJECTS and CUDA_LIBS.
include cuda/cuda.mk

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(call isa_flags,$<) -MMD -MP -c $< -o $@

$(BUILD)/samepix: $(MAIN_OBJECT) $(INTERNAL_OBJECTS) $(CUDA_OBJECTS)
	$(CC) $(ALL_LDFLAGS) $^ $(PIPELINE_LIBS) $(CUDA_LIBS) -lm $(LDLIBS) -o $@

# The pipeline library holds the core too, since it uses more of that than the core exports.
$(BUILD)/libsamepix.a $(BUILD)/libsamepix.so: $(CORE_OBJECTS)
$(BUILD)/libsamepix-pipeline.a $(BUILD)/libsamepix-pipeline.so: $(PIPELINE_OBJECTS) $(CORE_OBJECTS) $(CUDA_OBJECTS)
LIBS_samepix = -lm
LIBS_samepix-pipeline = $(PIPELINE_LIBS) $(CUDA_LIBS) -lm

# One object, so that the internal names can be made local.
$(BUILD)/lib%.a:
	$(CC) -r -nostdlib $^ -o $(BUILD)/obj/$*.o
	$(OBJCOPY) --localize-hidden $(BUILD)/obj/$*.o
	rm -f $@
	$(AR) rcs $@ $(BUILD)/obj/$*.o

# It changes only if a program that was linked with an earlier release would break.
ABI_VERSION = 1
$(BUILD)/lib%.so:
	$(CC) $(ALL_LDFLAGS) -shared -Wl,--gc-sections,-soname,$(@F).$(ABI_VERSION) $^ $(LIBS_$*) -o $@

clean:
	rm -rf $(BUILD)

# test and its programs; the further checks of CI; the fuzzers; CUDA in emulation.
include tests/tests.mk tests/checks.mk tests/libjpeg.mk tests/fuzz.mk tests/cuda.mk
# install, dist and deb; lint and format; conformance, references and bench; static and check-gpu.
include scripts/install.mk scripts/lint.mk scripts/scripts.mk scripts/augmentations.mk scripts/gpu.mk
# python, test-python, wheel and release.
include src/python/python.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
