# make test-libjpeg3 [LIBJPEG3=3.1.2]: the JPEG tests with another release of libjpeg-turbo, from conda-forge. Only
# the files that see libjpeg's structs are compiled again.
LIBJPEG3 ?= 3.2.0
LIBJPEG3_PREFIX = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/samepix/libjpeg-$(LIBJPEG3)
LIBJPEG3_BUILD = $(BUILD)/libjpeg-$(LIBJPEG3)
LIBJPEG3_USERS = $(call objects_of,$(shell grep -rlE 'include .(codecs/jpeg/(errors|libjpeg|sink)|jpeglib|jconfig)' src --include='*.c'))
LIBJPEG3_OBJECTS = $(filter-out $(LIBJPEG3_USERS),$(INTERNAL_OBJECTS)) $(CUDA_OBJECTS) \
	$(LIBJPEG3_USERS:$(BUILD)/%=$(LIBJPEG3_BUILD)/%)
LIBJPEG3_LINK = $(CC) $(ALL_LDFLAGS) -L$(LIBJPEG3_PREFIX)/lib -Wl,-rpath,$(LIBJPEG3_PREFIX)/lib $^ $(PIPELINE_LIBS) \
	$(CUDA_LIBS) -lm $(LDLIBS) -o $@

$(LIBJPEG3_PREFIX)/include/jpeglib.h:
	micromamba create --quiet --yes --prefix $(LIBJPEG3_PREFIX) --channel conda-forge libjpeg-turbo=$(LIBJPEG3)

$(LIBJPEG3_BUILD)/obj/%.o: %.c $(BUILD)/obj/%.o | $(LIBJPEG3_PREFIX)/include/jpeglib.h
	@mkdir -p $(@D)
	$(CC) -isystem $(LIBJPEG3_PREFIX)/include $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(call isa_flags,$<) -c $< -o $@

$(LIBJPEG3_BUILD)/samepix: $(MAIN_OBJECT) $(LIBJPEG3_OBJECTS)
	$(LIBJPEG3_LINK)

$(LIBJPEG3_BUILD)/tests/%: $(LIBJPEG3_BUILD)/obj/tests/c/%.o $(LIBJPEG3_OBJECTS)
	@mkdir -p $(@D)
	$(LIBJPEG3_LINK)

.PHONY: test-libjpeg3
ifeq ($(shell command -v micromamba),)
test-libjpeg3:
	@echo 'libjpeg-turbo 3 test skipped: micromamba is not installed'
else
test-libjpeg3: $(addprefix $(LIBJPEG3_BUILD)/,samepix tests/check_jpeg_decoder tests/check_jpeg_encoder \
		tests/check_jpeg_kernels tests/draw_jpeg tests/orientations)
	$< --version | grep -q 'libjpeg-turbo $(LIBJPEG3)'
	SAMEPIX_BUILD=$(abspath $(LIBJPEG3_BUILD)) tests/run.sh tests/jpeg.bats tests/files.bats tests/metadata.bats
endif

FUZZ_SEEDS_jpeg = tests/inputs

# The JPEG kernels need no libjpeg, so the Arm check has them too.
$(BUILD)/bare/check_jpeg_kernels: $(call objects_of,$(addprefix src/codecs/jpeg/,kernels.c lanes.c scan_bytes.c \
	block_writer.c encoder.c decode_scalar.c decode_neon.c encode_scalar.c encode_neon.c) src/base/io/source.c)
.PHONY: test-arm-jpeg
test-arm: test-arm-jpeg
test-arm-jpeg:
	$(MAKE) BUILD=$(BUILD)/arm CC=aarch64-linux-gnu-gcc CUDA=0 CFLAGS=-O2 $(BUILD)/arm/bare/check_jpeg_kernels
	qemu-aarch64 $(BUILD)/arm/bare/check_jpeg_kernels 500

# Tracing each comparison of the arithmetic would make the fuzzers many times slower, and guide them nowhere.
ifdef COVERAGE
$(call objects_of,$(wildcard $(addprefix src/codecs/jpeg/,??code_*.c lanes.c huffman_tables.c scan.c block_writer.c))): \
	private ALL_CFLAGS += -fno-sanitize-coverage=trace-cmp -Wno-unused-command-line-argument
endif

# Idle threads help even with a small image in these two.
.PHONY: test-threads-jpeg
test-threads: test-threads-jpeg
test-threads-jpeg:
	$(MAKE) BUILD=$(BUILD)/threads CC=clang CUDA_ARCHS= CFLAGS='-O1 -gline-tables-only' SANITIZE=thread \
		$(BUILD)/threads/tests/check_parallel $(BUILD)/threads/tests/check_jpeg_decoder
	$(BUILD)/threads/tests/check_parallel
	$(BUILD)/threads/tests/check_jpeg_decoder 200 || test $$? = 77
