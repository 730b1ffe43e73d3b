# The targets that run Python. Each environment is installed once, outside the checkout.
python_for = PYTHONPATH=scripts SAMEPIX=$(abspath $(BUILD)/samepix) "$$(scripts/environment.sh $1)"
# A folder of real images, laid out as docs/testing.md says. Without one, the scripts draw their own.
IMAGES ?=

.PHONY: conformance references bench
CONFORMANCE = $(patsubst scripts/conformance/check_%.py,conformance-%,$(wildcard scripts/conformance/check_*.py))
conformance: $(CONFORMANCE)
conformance-%: $(BUILD)/samepix
	IMAGES=$(abspath $(IMAGES)) $(call python_for,reference) -m conformance.check_$* $(ARGS)

# The newest releases on PyPI, whether or not samepix knows them.
conformance-latest: $(BUILD)/samepix
	IMAGES=$(abspath $(IMAGES)) $(call python_for,reference) -m conformance.latest $(ARGS)

references: $(patsubst scripts/references/make_%.py,references-%,$(wildcard scripts/references/make_*.py))
references-%: $(BUILD)/samepix
	$(call python_for,reference) -m references.make_$*

bench: $(patsubst scripts/bench/bench_%.py,bench-%,$(wildcard scripts/bench/bench_*.py))
bench-%: all $(BUILD)/floor
	IMAGES=$(abspath $(IMAGES)) $(call python_for,reference) -m bench.bench_$* $(ARGS)

$(BUILD)/floor: $(BUILD)/obj/scripts/bench/floor.o
	$(CC) $(ALL_LDFLAGS) $^ -ljpeg -o $@

conformance-readers: python-site
	$(call with_package,readers) -m conformance.check_readers

# The image processors have an environment of their own, with the newest releases.
conformance-models conformance-models-4: conformance-%: $(BUILD)/samepix
	ATEN_CPU_CAPABILITY=avx2 $(call python_for,$*) -m conformance.check_models $(ARGS)
conformance-processors conformance-published_models: conformance-%: python-site
	$(call with_package,models) -m conformance.check_$* $(ARGS)
references-models references-models-4: references-%: $(BUILD)/samepix
	ATEN_CPU_CAPABILITY=avx2 $(call python_for,$*) -m references.make_models
bench-models: python-site
	ATEN_CPU_CAPABILITY=avx2 $(call with_package,models) -m bench.bench_models $(ARGS)
