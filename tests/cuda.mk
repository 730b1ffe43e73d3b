# NAME-emulated is the command, or a program tests/c/device_*.c, over the emulated driver in tests/cuda/. The
# kernels and the CUDA host code in it are always built with sanitizers. No toolkit is needed.
DEVICE_PROGRAMS = $(patsubst tests/c/%.c,%,$(wildcard tests/c/device_*.c))
EMULATED_FLAGS = $(if $(SANITIZE),,-fsanitize=address,undefined -fno-sanitize-recover=all)
EMULATED_OBJECTS = $(patsubst %,$(BUILD)/obj/emulated/%.o,$(CUDA_HOST_SOURCES) $(CUDA_KERNEL_SOURCES) \
	$(wildcard tests/cuda/emulat*.c))
EMULATED_COMPILE = $(CC) $(ALL_CPPFLAGS) -Itests/cuda $(ALL_CFLAGS) $(EMULATED_FLAGS) -O1 -fno-strict-aliasing \
	$(if $(filter %.cu,$<),-DEMULATED_KERNELS) -MMD -MP -x c -c $< -o $@
EMULATED_LINK = $(CC) $(ALL_LDFLAGS) $(EMULATED_FLAGS) $^ $(COMMAND_LIBS) -lm $(LDLIBS) -o $@
DEVICE_TEST_OBJECTS = $(INTERNAL_OBJECTS)

$(BUILD)/obj/emulated/%.o: %
	@mkdir -p $(@D)
	$(EMULATED_COMPILE)

$(BUILD)/tests/samepix-emulated: $(MAIN_OBJECT) $(INTERNAL_OBJECTS) $(EMULATED_OBJECTS)
	@mkdir -p $(@D)
	$(EMULATED_LINK)

$(BUILD)/tests/%-emulated: $(BUILD)/obj/tests/c/%.o $(DEVICE_TEST_OBJECTS) $(EMULATED_OBJECTS)
	@mkdir -p $(@D)
	$(EMULATED_LINK)

# Two indexing faults, planted in copies of a kernel to show that the emulator catches them. The first changes
# the result. The second reads rows past the image, with a weight of zero, and changes nothing.
FAULT_shifted = s/\&digits\[tap \/ 4\]/\&digits[tap \/ 8]/
FAULT_overrun = s/MIN(tap + row, count - 1)/(tap + row)/
FAULTS = shifted overrun
$(FAULTS:%=$(BUILD)/obj/planted/%.cu): $(BUILD)/obj/planted/%.cu: cuda/kernels/down.cu tests/cuda.mk
	@mkdir -p $(@D)
	sed '$(FAULT_$*)' $< > $@
	! cmp -s $< $@

$(BUILD)/obj/planted/%.o: $(BUILD)/obj/planted/%.cu
	$(EMULATED_COMPILE) -iquote cuda/kernels

$(BUILD)/tests/planted-%: $(BUILD)/obj/planted/%.o $(BUILD)/obj/tests/c/device_resize.o $(DEVICE_TEST_OBJECTS) \
		$(filter-out %/down.cu.o,$(EMULATED_OBJECTS))
	@mkdir -p $(@D)
	$(EMULATED_LINK)

EMULATED_PROGRAMS = $(patsubst %,$(BUILD)/tests/%-emulated,samepix gpu_benchmark $(DEVICE_PROGRAMS))
test-programs: $(EMULATED_PROGRAMS) $(FAULTS:%=$(BUILD)/tests/planted-%)

.PHONY: test-cuda-slow
test-cuda-slow: $(BUILD)/samepix $(EMULATED_PROGRAMS) $(BUILD)/tests/planted-shifted
	SAMEPIX_BUILD=$(abspath $(BUILD)) tests/run.sh tests/cuda/slow.bats
