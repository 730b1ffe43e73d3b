# Each tests/c/NAME.c is a program that the bats tests run. It may use any internal function.
TEST_PROGRAMS = $(patsubst tests/c/%.c,$(BUILD)/tests/%,$(wildcard tests/c/*.c))
TESTS ?= tests

$(BUILD)/tests/%: $(BUILD)/obj/tests/c/%.o $(INTERNAL_OBJECTS) $(CUDA_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) $^ $(PIPELINE_LIBS) $(CUDA_LIBS) -lm $(LDLIBS) -o $@

.PHONY: test test-programs
test-programs: all $(TEST_PROGRAMS)
test: test-programs
	SAMEPIX_BUILD=$(abspath $(BUILD)) SANITIZE=$(SANITIZE) tests/run.sh $(TESTS)

$(BUILD)/obj/tests/faults/failing_malloc.o: private ALL_CFLAGS += -fno-sanitize=all $(if $(SANITIZE),-DUNDER_SANITIZER)
$(BUILD)/tests/samepix-failing: $(BUILD)/obj/tests/faults/failing_malloc.o $(MAIN_OBJECT) $(INTERNAL_OBJECTS) \
		$(CUDA_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -Wl,--wrap=pthread_getattr_np $^ $(PIPELINE_LIBS) $(CUDA_LIBS) -lm $(LDLIBS) -o $@
test-programs: $(BUILD)/tests/samepix-failing

# Each tests/hosts/NAME.c is a user's program, with only the pipeline library and its header.
HOST_PROGRAMS = $(patsubst tests/hosts/%.c,$(BUILD)/tests/host-%,$(wildcard tests/hosts/*.c))
$(HOST_PROGRAMS): $(BUILD)/tests/host-%: $(BUILD)/obj/tests/hosts/%.o $(BUILD)/libsamepix-pipeline.a
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) $^ $(LIBS_samepix-pipeline) $(LDLIBS) -o $@
.PHONY: host-programs
test-programs host-programs: $(HOST_PROGRAMS)
