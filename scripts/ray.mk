# Ray has an environment of its own.
conformance-ray: $(BUILD)/samepix
	$(call python_for,ray) -m conformance.check_ray
