# make static: a folder to copy to a machine with a GPU, where its check-gpu.sh runs with nothing installed. The C
# library stays shared, because the driver needs that. Any other that has no static form is copied along.
STATIC = $(BUILD)/static
has_archive = $(findstring /,$(shell $(CC) -print-file-name=$(1:-l%=lib%.a)))
STATIC_LIBS = $(foreach flag,$(COMMAND_LIBS) -lz,$(if $(call has_archive,$(flag)),$(flag:-l%=-l:lib%.a),$(flag)))
STATIC_LINK = $(CC) $(ALL_LDFLAGS) -s -Wl,-rpath,'$$ORIGIN' $^ $(STATIC_LIBS) $(CUDA_LIBS) -lm $(LDLIBS) -o $@
STATIC_SHARED_OBJECTS = $(INTERNAL_OBJECTS) $(CUDA_OBJECTS)

$(STATIC)/samepix: $(MAIN_OBJECT) $(STATIC_SHARED_OBJECTS)
	@mkdir -p $(@D)
	$(STATIC_LINK)

$(STATIC)/%: $(BUILD)/obj/tests/c/%.o $(STATIC_SHARED_OBJECTS)
	@mkdir -p $(@D)
	$(STATIC_LINK)

.PHONY: static check-gpu
static: $(addprefix $(STATIC)/,samepix gpu_benchmark $(basename $(notdir $(wildcard tests/c/device_*.c))))
	cp scripts/check-gpu.sh scripts/bench/torch_on_gpu.py tests/inputs/photo.jpg tests/inputs/rgba.png $(STATIC)
	ldd $(STATIC)/samepix | awk '$$2 == "=>" && $$1 !~ /^lib(c|m|dl|pthread)\.so/ { print $$3 }' | \
		while read -r library; do [ "$$library" -ef $(STATIC)/$${library##*/} ] || cp "$$library" $(STATIC); done

check-gpu: static
	$(STATIC)/check-gpu.sh
