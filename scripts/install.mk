# make install, uninstall, dist and deb.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
ZSH_COMPLETIONS ?= $(DATADIR)/zsh/site-functions

HEADERS = src/samepix.h src/samepix_ops.h src/samepix_pipeline.h
MANUALS = $(wildcard man/*.1)
DOCS = LICENSE $(wildcard *.md docs/*)
DOCDIR = $(DATADIR)/doc/samepix
completions_bash = $(DATADIR)/bash-completion/completions/samepix
completions_zsh = $(ZSH_COMPLETIONS)/_samepix
completions_fish = $(DATADIR)/fish/vendor_completions.d/samepix.fish
SHELLS = bash zsh fish

$(BUILD)/completions/%: $(BUILD)/samepix
	@mkdir -p $(@D)
	$< completions $* > $@

DESCRIPTION_samepix = Resize images to the same pixels as the library you name
DESCRIPTION_samepix-pipeline = The same from encoded bytes to a model tensor
library_files = lib$1.a lib$1.so lib$1.so.$(ABI_VERSION) lib$1.so.$(VERSION) pkgconfig/$1.pc

install-lib%: all
	install -Dm 644 $(BUILD)/lib$*.a -t '$(DESTDIR)$(LIBDIR)'
	install -m 644 $(BUILD)/lib$*.so '$(DESTDIR)$(LIBDIR)/lib$*.so.$(VERSION)'
	ln -sf lib$*.so.$(VERSION) '$(DESTDIR)$(LIBDIR)/lib$*.so.$(ABI_VERSION)'
	ln -sf lib$*.so.$(ABI_VERSION) '$(DESTDIR)$(LIBDIR)/lib$*.so'
	printf '%s\n' 'includedir=$(INCLUDEDIR)' 'libdir=$(LIBDIR)' '' 'Name: $*' 'Version: $(VERSION)' \
		'Description: $(DESCRIPTION_$*)' \
		'Cflags: -I"$${includedir}"' 'Libs: -L"$${libdir}" -l$*' 'Libs.private: $(LIBS_$*) -pthread' | \
		install -Dm 644 /dev/stdin '$(DESTDIR)$(LIBDIR)/pkgconfig/$*.pc'

.PHONY: install uninstall dist deb
install: all $(addprefix install-lib,$(LIBRARIES)) $(addprefix $(BUILD)/completions/,$(SHELLS))
	install -D $(BUILD)/samepix -t '$(DESTDIR)$(BINDIR)'
	install -Dm 644 $(HEADERS) -t '$(DESTDIR)$(INCLUDEDIR)'
	install -Dm 644 $(MANUALS) -t '$(DESTDIR)$(DATADIR)/man/man1'
	$(foreach doc,$(DOCS),install -Dm 644 $(doc) '$(DESTDIR)$(DOCDIR)/$(doc)' &&) true
	$(foreach name,$(SHELLS),install -Dm 644 $(BUILD)/completions/$(name) '$(DESTDIR)$(completions_$(name))' &&) true

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/samepix' \
		$(foreach file,$(foreach name,$(LIBRARIES),$(call library_files,$(name))),'$(DESTDIR)$(LIBDIR)/$(file)') \
		$(foreach file,$(notdir $(HEADERS)),'$(DESTDIR)$(INCLUDEDIR)/$(file)') \
		$(foreach file,$(MANUALS:man/%=%),'$(DESTDIR)$(DATADIR)/man/man1/$(file)') \
		$(foreach name,$(SHELLS),'$(DESTDIR)$(completions_$(name))')
	rm -rf '$(DESTDIR)$(DOCDIR)'

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=samepix-$(VERSION)/ -o $(BUILD)/samepix-$(VERSION).tar.gz HEAD

MAINTAINER ?= The samepix authors
DEB_ROOT = $(abspath $(BUILD))/package/debian/samepix
deb: all
	@command -v dpkg-shlibdeps > /dev/null || { echo 'make deb needs the dpkg-dev package' >&2; false; }
	rm -rf $(BUILD)/package
	$(MAKE) install DESTDIR='$(DEB_ROOT)' PREFIX=/usr LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) \
		ZSH_COMPLETIONS=/usr/share/zsh/vendor-completions
	scripts/package.sh '$(DEB_ROOT)' $(VERSION) '$(MAINTAINER)' $(BUILD) $(STATIC_ARCHIVES)
