# The emulator, a stand-in libcuda.so.1 that runs nvcc's PTX on the CPU. Any program of a build with CUDA can use it
# through LD_LIBRARY_PATH, and NAME-emulated is a script that runs one so, with guards between its images.
DEVICE_PROGRAMS = gpu_benchmark $(patsubst tests/c/%.c,%,$(wildcard tests/c/device_*.c))
EMULATOR = $(BUILD)/tests/emulator/libcuda.so.1
EMULATOR_SOURCES = $(wildcard tests/cuda/*.c tests/cuda/ptx/*.c)
EMULATED_PROGRAMS = $(patsubst %,$(BUILD)/tests/%-emulated,samepix $(DEVICE_PROGRAMS))

# It checks the kernels itself, and takes most of these tests' time, so it is optimised in every build.
$(BUILD)/obj/tests/cuda/%.o: private ALL_CFLAGS = -std=c11 -pthread -fPIC -fvisibility=hidden $(WARNINGS) -O3 -g1 \
	-ffp-contract=off -fno-math-errno -fno-trapping-math $(CUDA_INCLUDE)
tidy/tests/cuda/%: TIDY_FLAGS += $(CUDA_INCLUDE)
$(EMULATOR): $(call objects_of,$(EMULATOR_SOURCES))
	@mkdir -p $(@D)
	$(CC) -pthread -shared $^ -lm -o $@

write_emulated_script = printf '%s\n' '\#!/bin/sh' 'here=$$(dirname "$$(realpath "$$0")")' \
	'SAMEPIX_CUDA_GUARDS=$${SAMEPIX_CUDA_GUARDS-1} LD_LIBRARY_PATH=$$here/emulator exec "$$here/$1" "$$@"' > $@ && \
	chmod +x $@
$(BUILD)/tests/samepix-emulated: $(BUILD)/samepix $(EMULATOR)
	$(call write_emulated_script,../samepix)
$(BUILD)/tests/%-emulated: $(BUILD)/tests/% $(EMULATOR)
	$(call write_emulated_script,$*)

.PHONY: emulated test-cuda-slow test-cuda-python count-cuda
ifeq ($(CUDA),0)
# The tests look for these to know whether to skip.
emulated:
	@rm -f $(EMULATED_PROGRAMS) $(EMULATOR)
else
emulated: $(EMULATED_PROGRAMS)
endif
test-programs: emulated

test-cuda-slow: emulated $(if $(filter 0,$(CUDA)),,static test-cuda-python)
	SAMEPIX_BUILD=$(abspath $(BUILD)) tests/run.sh tests/cuda/slow.bats

test-cuda-python: python $(EMULATOR)
	SAMEPIX_CUDA_GUARDS=1 LD_LIBRARY_PATH=$(abspath $(dir $(EMULATOR))) PYTHONPATH=$(abspath $(BUILD))/python \
		"$$(scripts/environment.sh python-tests)" -B -m pytest -q -p no:cacheprovider tests/cuda/test_python.py

count-cuda: emulated
	tests/cuda/count.sh $(BUILD)
