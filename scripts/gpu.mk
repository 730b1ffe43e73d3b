# make static: a folder to copy to a machine with a GPU, where its check-gpu.sh runs with nothing installed. The
# programs link what the command does, in the same way, and find its shared libraries beside them.
STATIC = $(BUILD)/static
STATIC_PROGRAMS = $(addprefix $(STATIC)/,samepix $(DEVICE_PROGRAMS))
# The old kind of path also serves the libraries' own dependencies.
STATIC_LINK = $(CC) $(ALL_LDFLAGS) -s -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/lib' $^ $(PIPELINE_LIBS) $(CUDA_LIBS) -lm \
	$(LDLIBS) -o $@
STATIC_ARCHIVES = $(foreach name,$(patsubst -l:%,%,$(filter -l:%,$(PIPELINE_LIBS))),$(shell $(CC) -print-file-name=$(name)))

$(STATIC)/samepix: $(MAIN_OBJECT) $(INTERNAL_OBJECTS) $(CUDA_OBJECTS)
	@mkdir -p $(@D)
	$(STATIC_LINK)

$(STATIC)/%: $(BUILD)/obj/tests/c/%.o $(INTERNAL_OBJECTS) $(CUDA_OBJECTS)
	@mkdir -p $(@D)
	$(STATIC_LINK)

.PHONY: static check-gpu
static: $(STATIC_PROGRAMS)
	cp LICENSE scripts/check-gpu.sh scripts/bench/torch_on_gpu.py tests/inputs/photo.jpg tests/inputs/rgba.png $(STATIC)
	scripts/bundle-libraries.sh $(STATIC) $(STATIC_ARCHIVES)

check-gpu: static
	$(STATIC)/check-gpu.sh
