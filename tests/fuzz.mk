# make fuzz [FUZZ_FOR=-max_total_time=300], or fuzz-NAME for tests/fuzz/NAME.c alone. What a run learns stays in
# $(BUILD)/fuzz/NAME for the next, and an input that fails is saved beside that folder.
FUZZ_TARGETS = $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_FOR ?= -seed=1 -max_total_time=4
FUZZ_SEEDS_npy = tests/inputs
FUZZ_SEEDS_image = tests/inputs

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(INTERNAL_OBJECTS) $(CUDA_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -fsanitize=fuzzer $^ $(PIPELINE_LIBS) -lm -o $@

# Coverage of the kernels would only slow the search: the kernel checker covers them.
ifdef COVERAGE
$(BUILD)/obj/%.o: private ALL_CFLAGS += $(if $(filter src/engine/kernels/% src/engine/ops/level% cuda/% tests/c% tests/faults/%,$<),,-fsanitize=fuzzer-no-link)
endif

.PHONY: fuzz fuzzers
fuzz: $(addprefix fuzz-,$(FUZZ_TARGETS))
fuzzers:
	$(MAKE) $(SANITIZED) $(addprefix $(BUILD)/sanitized/fuzzers/,$(FUZZ_TARGETS))
fuzz-%: fuzzers
	@mkdir -p $(BUILD)/fuzz/$*
	$(BUILD)/sanitized/fuzzers/$* $(FUZZ_FOR) -max_len=16384 -timeout=20 -malloc_limit_mb=512 \
		-artifact_prefix=$(BUILD)/fuzz/$*- $(BUILD)/fuzz/$* $(wildcard tests/fuzz/seeds/$*) $(FUZZ_SEEDS_$*) \
		2>$(BUILD)/fuzz/$*.log || { tail -60 $(BUILD)/fuzz/$*.log; false; }
	@echo "fuzz $*: $$(tail -1 $(BUILD)/fuzz/$*.log)"
