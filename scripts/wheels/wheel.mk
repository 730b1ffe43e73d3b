# make wheel: a manylinux wheel in $(BUILD)/dist. It is built on Debian, and needs that glibc or a newer one.
.PHONY: wheel bundled-wheel
wheel:
	$(MAKE) BUILD=$(BUILD)/wheel DIST=$(BUILD)/dist LINK_ALL=1 LDFLAGS='-s $(LDFLAGS)' bundled-wheel

SUBSTITUTES = $(BUILD)/substitutes
$(SUBSTITUTES)/libjbig.so.0: scripts/wheels/no_jbig.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -fPIC -shared -Wl,-soname,$(@F) $< -o $@

bundled-wheel: python $(SUBSTITUTES)/libjbig.so.0
	rm -f $(DIST)/samepix-*.whl
	"$$(scripts/environment.sh wheel)" scripts/wheels/bundle.py --substitutes '$(abspath $(SUBSTITUTES))' \
		--link-flags='$(PIPELINE_LIBS)' $(DIST)
