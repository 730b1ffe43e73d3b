# make python       the Python package, laid out in $(BUILD)/python; pip runs this
# make test-python  installs the package, and runs its tests
PYTHON ?= python3
PYTHON_FLAGS = -isystem '$(shell '$(PYTHON)' -c 'import sysconfig; print(sysconfig.get_path("include"))')'
PYTHON_OBJECTS = $(call objects_of,$(wildcard src/python/*.c))
PYTHON_TREE = $(BUILD)/python
PYTHON_FILES = $(patsubst src/python/%,$(PYTHON_TREE)/%,$(wildcard $(addprefix src/python/,*.py samepix/*.py* samepix/py.typed)))

.PHONY: python python-site test-python
python: $(PYTHON_FILES) $(addprefix $(PYTHON_TREE)/samepix/,_core.abi3.so bin/samepix ray_parts.py)

$(PYTHON_OBJECTS): private ALL_CPPFLAGS += $(PYTHON_FLAGS)
tidy/src/python/%: TIDY_FLAGS += $(PYTHON_FLAGS)

# An archive, so that the extension takes only what it calls.
$(BUILD)/obj/internal.a: $(INTERNAL_OBJECTS) $(CUDA_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

# It exports one name, so that nothing else in the process can take the place of its functions.
$(PYTHON_TREE)/samepix/_core.abi3.so: $(PYTHON_OBJECTS) $(BUILD)/obj/internal.a src/python/exports.map
	@mkdir -p $(@D)
	$(CC) $(ALL_LDFLAGS) -shared -Wl,--version-script=src/python/exports.map,--as-needed $(filter-out %.map,$^) \
		$(PIPELINE_LIBS) $(CUDA_LIBS) -lm $(LDLIBS) -o $@

link_to_source = mkdir -p $(@D) && ln -sf '$(abspath $<)' $@
$(PYTHON_FILES): $(PYTHON_TREE)/%: src/python/%
	$(link_to_source)
$(PYTHON_TREE)/samepix/ray_parts.py: scripts/drivers/ray_parts.py
	$(link_to_source)
$(PYTHON_TREE)/samepix/bin/samepix: $(BUILD)/samepix
	$(link_to_source)

# Installed beside the build, because the environments are shared between checkouts.
PYTHON_SITE = $(abspath $(BUILD))/python-site
tests_python = "$$(scripts/environment.sh python-tests)"
python-site: python
	rm -rf '$(PYTHON_SITE)'
	$(tests_python) -m pip install --quiet --root-user-action=ignore --no-build-isolation --no-deps \
		--target '$(PYTHON_SITE)' .

test-python: python-site
	PYTHONPATH='$(PYTHON_SITE)' SAMEPIX='$(abspath $(BUILD))/samepix' $(tests_python) -m pytest $(ARGS)

.PHONY: lint-package
lint-python: lint-package
lint-package:
	$(if $(call files,src/python/%.py src/python/%.pyi),$(checks_bin)/mypy --strict src/python)

# These take the installed package, and environments with the big frameworks.
with_package = IMAGES=$(abspath $(IMAGES)) PYTHONPATH='$(abspath scripts):$(PYTHON_SITE)' SAMEPIX='$(abspath $(BUILD))/samepix' \
	"$$(scripts/environment.sh $1)"
conformance-training: python-site
	$(call with_package,training) -m conformance.check_training
conformance-loader: python-site
	$(call with_package,training) -m conformance.check_loader
conformance-ray: python-site
	$(call with_package,ray) -m conformance.check_ray
conformance-install: python-site release
	$(call with_package,wheel) -m conformance.check_install $(BUILD)/dist $(ARGS)
bench-python: python-site
	$(call with_package,training) -m bench.bench_python $(ARGS)

include scripts/wheels/wheel.mk
