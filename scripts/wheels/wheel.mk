# make wheel: a manylinux_2_28 wheel for this machine, in $(BUILD)/dist. wheel-x86_64 and wheel-aarch64 name the machine.
# make release: both, the sdist and the Debian package. These need Debian 12, micromamba and the other machine's gcc.
MACHINES = x86_64 aarch64
DIST = $(BUILD)/dist
wheel_libraries = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/samepix/wheel-$1
wheel_python = "$$(scripts/environment.sh wheel)"

.PHONY: wheel bundled-wheel sdist release
wheel: wheel-$(ARCH)
wheel-%: $(call wheel_libraries,%)/fetched
	$(MAKE) BUILD=$(BUILD)/wheel-$* DIST=$(DIST) $(if $(filter-out $(ARCH),$*),CC=$*-linux-gnu-gcc) LINK_ALL=1 \
		WHEEL_LIBRARIES=$(<D) bundled-wheel

$(call wheel_libraries,%)/fetched: scripts/wheels/libraries.sh
	$< $* $(@D)

sdist:
	$(wheel_python) -m hatchling build --target=sdist --directory=$(DIST)

release: $(addprefix wheel-,$(MACHINES)) sdist deb
	cp $(BUILD)/samepix_$(VERSION)_*.deb $(DIST)

# The code is compiled as ever. It is linked with the old glibc, so that it asks for no newer version of a function.
ifdef WHEEL_LIBRARIES
DEBIAN = $(WHEEL_LIBRARIES)/debian
GLIBC = $(WHEEL_LIBRARIES)/glibc
STAND_INS = $(call objects_of,scripts/wheels/stand_ins.c)
WHEEL_ARCHIVES = png16 tiff Lerc webpdemux webpmux webp jpeg gif deflate zstd lzma bz2 jansson z stdc++
ALL_CPPFLAGS += -idirafter $(DEBIAN)/usr/include -idirafter $(DEBIAN)/usr/include/$(ARCH)-linux-gnu
ALL_LDFLAGS += -s --sysroot=$(GLIBC) -B$(GLIBC)/usr/lib64 -Wl,--allow-shlib-undefined,--wrap=stdin,--wrap=stdout,--wrap=stderr \
	$(addprefix -L,$(WHEEL_LIBRARIES)/shared $(GLIBC)/usr/lib64 $(DEBIAN)/usr/lib/$(ARCH)-linux-gnu \
		$(DEBIAN)/lib/$(ARCH)-linux-gnu $(DEBIAN)/usr/lib/gcc/$(ARCH)-linux-gnu/12) -shared-libgcc
PIPELINE_LIBS = $(STATIC_LIBS) $(WHEEL_ARCHIVES:%=-l:lib%.a) -llcms2 -lisal -lcsv -ldl
$(BUILD)/samepix $(PYTHON_TREE)/samepix/_core.abi3.so: $(STAND_INS)

bundled-wheel: python
	$(wheel_python) scripts/wheels/bundle.py --machine $(ARCH) --libraries $(WHEEL_LIBRARIES) \
		--link-flags='$(PIPELINE_LIBS)' $(DIST)
endif
