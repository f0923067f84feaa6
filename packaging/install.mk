# Installing and packaging. docs/install.md describes the targets and the variables.

PREFIX ?= /usr/local
# ibmond looks in /etc by itself. Under a private prefix it needs --config, which the unit gives.
SYSCONFDIR ?= $(if $(filter /usr /usr/ /usr/local /usr/local/,$(PREFIX)),,$(PREFIX))/etc
BINDIR ?= $(PREFIX)/bin
SBINDIR ?= $(PREFIX)/sbin
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/ibmond
PLUGINDIR ?= $(PREFIX)/lib/nagios/plugins
UNITDIR ?= $(PREFIX)/lib/systemd/system
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d
INSTALL_VARIABLES := DESTDIR PREFIX SYSCONFDIR BINDIR SBINDIR DATADIR DOCDIR PLUGINDIR UNITDIR \
	UDEVDIR BUILD VERSION

VERSION := $(shell sed -n 's/.*IBMOND_VERSION "\(.*\)"/\1/p' util/version.h)
# The project has no address. Whoever hands a package on should put in their own.
MAINTAINER ?= The ibmond contributors <ibmond@example.invalid>
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || date +%s)

TARBALL := $(BUILD)/ibmond-$(VERSION).tar.gz
DEB_SOURCE := $(BUILD)/deb/ibmond-$(VERSION)
RPM_TOP = $(abspath $(BUILD)/rpm)
# A package is built from its own copy with the distribution's flags, whatever this make was told.
AFRESH = env -u MAKEFLAGS -u MAKELEVEL $(addprefix -u ,$(INSTALL_VARIABLES) SANITIZE WERROR) \
	SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH)

.PHONY: install uninstall dist deb rpm test-install

all: $(BUILD)/man/ibmond.conf.5

$(BUILD)/man/ibmond.conf.5: packaging/man/ibmond.conf.awk docs/configuration.md \
		packaging/man/ibmond.conf.5.in
	@mkdir -p $(@D)
	@awk -f $^ >$@.part && mv $@.part $@

install: all
install uninstall:
	@$(foreach name,$(INSTALL_VARIABLES),$(name)='$($(name))') scripts/install-files $@

dist:
	@mkdir -p $(BUILD)
	tar -czf $(TARBALL) --transform 's,^,ibmond-$(VERSION)/,S' --exclude __pycache__ \
		--sort=name --owner=0 --group=0 --numeric-owner --mode=u+rw,go=rX \
		--mtime=@$(SOURCE_DATE_EPOCH) \
		Makefile LICENSE README.md pytest.ini eslint.config.cjs $(wildcard $(FOLDERS) cli) docs packaging scripts tests

deb: dist
	@scripts/install-deps deb
	rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb && tar -xzf $(TARBALL) -C $(BUILD)/deb
	cp -r packaging/debian $(DEB_SOURCE)
	sed -i -e 's/@VERSION@/$(VERSION)/' -e 's/@MAINTAINER@/$(MAINTAINER)/' \
		-e "s/@DATE@/$$(date -uRd @$(SOURCE_DATE_EPOCH))/" $(DEB_SOURCE)/debian/changelog \
		$(DEB_SOURCE)/debian/control
	cd $(DEB_SOURCE) && $(AFRESH) dpkg-buildpackage --build=binary --no-sign --jobs=$(JOBS)
	@ls $(BUILD)/deb/*.deb

# Where dpkg owns the libraries, rpm cannot know that they are there.
rpm: dist
	@scripts/install-deps rpm
	rm -rf $(RPM_TOP) && mkdir -p $(RPM_TOP)/SOURCES && cp $(TARBALL) $(RPM_TOP)/SOURCES
	sed 's/@VERSION@/$(VERSION)/' packaging/rpm/ibmond.spec.in >$(RPM_TOP)/ibmond.spec
	$(AFRESH) rpmbuild -ba --define '_topdir $(RPM_TOP)' --define '_smp_mflags -j$(JOBS)' \
		$(if $(wildcard /etc/debian_version),--nodeps) $(RPM_TOP)/ibmond.spec

# Needs root, for debootstrap and chroot. docs/dev/lab.md describes the systems and the steps.
test-install:
	@scripts/install-deps $@
	@$(MAKE) --no-print-directory lab
	JOBS=$(JOBS) IBMOND_BUILD=$(BUILD) $(PYTHON) -m pytest tests/install -v --durations=20 \
		$(PYTEST_FLAGS)
