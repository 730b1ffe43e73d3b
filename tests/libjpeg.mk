# make test-libjpeg3: the JPEG tests with the libjpeg-turbo 3 that Pillow's wheel holds, in place of the system's.
.PHONY: test-libjpeg3
test-libjpeg3: test-programs
	mkdir -p $(BUILD)/libjpeg3
	ln -sf "$$(dirname "$$(scripts/environment.sh checks)")"/../lib/*/site-packages/pillow.libs/libjpeg-*.so.62.* \
		$(BUILD)/libjpeg3/libjpeg.so.62
	export LD_LIBRARY_PATH=$(abspath $(BUILD))/libjpeg3 SAMEPIX_BUILD=$(abspath $(BUILD)); \
		ldd $(BUILD)/samepix | grep -qF "$$LD_LIBRARY_PATH" && tests/run.sh tests/jpeg.bats tests/metadata.bats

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
