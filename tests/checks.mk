# The checks beyond make test that CI runs. Each has a build of its own under $(BUILD).
.PHONY: checks test-sanitized test-threads test-arm test-corpus test-released
# The builds that checks share come first. Then the longest starts, and the others run beside it.
checks: test-programs python fuzzers
	$(MAKE) test-sanitized test-threads test-cuda-slow test-arm test-corpus test-released test-libjpeg3 fuzz lint

# Clang's, with coverage counters, so that the fuzzers can share it. The emulated GPU needs only the kernels' PTX.
SANITIZED = BUILD=$(BUILD)/sanitized CC=clang CUDA_ARCHS= CFLAGS='-O1 -gline-tables-only' SANITIZE=address,undefined \
	COVERAGE=1
test-sanitized:
	$(MAKE) $(SANITIZED) test

test-threads:
	$(MAKE) BUILD=$(BUILD)/threads CC=clang CUDA_ARCHS= CFLAGS='-O1 -gline-tables-only' SANITIZE=thread \
		$(BUILD)/threads/samepix host-programs emulated
	SAMEPIX_BUILD=$(abspath $(BUILD))/threads SANITIZE=thread tests/run.sh tests/threads.bats tests/pipeline_library.bats \
		tests/cuda/threads.bats

# The checkers need only the library, and so no codecs built for Arm.
$(BUILD)/bare/%: $(BUILD)/obj/tests/c/%.o $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -static $^ -lm -o $@

test-arm:
	$(MAKE) BUILD=$(BUILD)/arm CC=aarch64-linux-gnu-gcc CUDA=0 CFLAGS=-O2 \
		$(BUILD)/arm/bare/check_kernels $(BUILD)/arm/bare/check_operators $(BUILD)/arm/bare/check_ranges
	qemu-aarch64 $(BUILD)/arm/bare/check_kernels neon 600
	qemu-aarch64 $(BUILD)/arm/bare/check_kernels neon-dotprod 1500 1000
	qemu-aarch64 $(BUILD)/arm/bare/check_operators 100
	qemu-aarch64 $(BUILD)/arm/bare/check_ranges tests/references/ranges.txt neon

# Without a folder of images, it takes the sample pictures in scikit-image's wheel, but for those of several
# pages, of which Pillow reads one.
SAMPLE_IMAGES = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/samepix/scikit-image/skimage/data
$(SAMPLE_IMAGES):
	"$$(scripts/environment.sh checks)" -m pip install --quiet --root-user-action=ignore --no-deps --no-compile \
		--target $(abspath $@/../..) scikit-image==0.25.2
	rm $@/multipage*
test-corpus: $(BUILD)/samepix $(if $(IMAGES),,$(SAMPLE_IMAGES))
	IMAGES=$(abspath $(or $(IMAGES),$(SAMPLE_IMAGES))) $(call python_for,checks) -m conformance.check_corpus

# Every release, whose users must notice no change. ARGS may give the number of recipes and a seed.
RELEASED = b719677 103fc3b
test-released: $(addprefix test-released-,$(RELEASED))
test-released-%: $(BUILD)/samepix $(BUILD)/released/%/build/samepix
	PYTHONPATH=scripts python3 -m released.compare $(abspath $(word 2,$^) $<) $(ARGS)

$(BUILD)/released/%/build/samepix:
	mkdir -p $(BUILD)/released/$*
	git archive $* | tar -x -C $(BUILD)/released/$*
	$(MAKE) -C $(BUILD)/released/$* BUILD=build CUDA=0 CFLAGS=-O0 WERROR= build/samepix
