# accelerate() against the newest torchvision and timm and against those of 2024, and its benchmark.
conformance-augmentations: python-site
	$(call with_package,models) -m conformance.check_augmentations $(ARGS)
	ATEN_CPU_CAPABILITY=avx2 $(call with_package,augmentations-2024) -m conformance.check_augmentations $(ARGS)
references-augmentations: python-site
	$(call with_package,models) -m references.make_augmentations
bench-augmentations: python-site
	ATEN_CPU_CAPABILITY=avx2 $(call with_package,augmentation-peers) -m bench.bench_augmentations $(ARGS)
