# NAME-emulated is the command, or a program tests/c/device_*.c, over the emulated driver in tests/cuda/. The
# kernels and the CUDA host code in it are always built with sanitizers. No toolkit is needed.
DEVICE_PROGRAMS = $(patsubst tests/c/%.c,%,$(wildcard tests/c/device_*.c))
EMULATED_FLAGS = $(if $(SANITIZE),,-fsanitize=address,undefined -fno-sanitize-recover=all)
EMULATED_OBJECTS = $(patsubst %,$(BUILD)/obj/emulated/%.o,$(CUDA_HOST_SOURCES) $(CUDA_KERNEL_SOURCES) \
	$(wildcard tests/cuda/emulat*.c))
EMULATED_COMPILE = $(CC) $(ALL_CPPFLAGS) -Itests/cuda $(ALL_CFLAGS) $(EMULATED_FLAGS) -O1 -fno-strict-aliasing \
	$(if $(filter %.cu,$<),-DEMULATED_KERNELS) -MMD -MP -x c -c $< -o $@
EMULATED_LINK = $(CC) $(ALL_LDFLAGS) $(EMULATED_FLAGS) $^ $(COMMAND_LIBS) -lm $(LDLIBS) -o $@
DEVICE_TEST_OBJECTS = $(call objects_in,tests/c/support) $(PIPELINE_OBJECTS) $(LIBRARY_OBJECTS)

$(BUILD)/obj/emulated/%.o: %
	@mkdir -p $(@D)
	$(EMULATED_COMPILE)

$(BUILD)/tests/samepix-emulated: $(CLI_OBJECTS) $(PIPELINE_OBJECTS) $(LIBRARY_OBJECTS) $(EMULATED_OBJECTS)
	@mkdir -p $(@D)
	$(EMULATED_LINK)

$(BUILD)/tests/%-emulated: $(BUILD)/obj/tests/c/%.o $(DEVICE_TEST_OBJECTS) $(EMULATED_OBJECTS)
	@mkdir -p $(@D)
	$(EMULATED_LINK)

test-programs: $(patsubst %,$(BUILD)/tests/%-emulated,samepix $(DEVICE_PROGRAMS))
