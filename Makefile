# make            build/ibmond, build/ibmonctl and build/check_ibmond
# make demo       ibmond on a simulated fabric; with IBDIAGNET=PATH, on ibdiagnet's output
# make test       unit and system tests
# make test-full  those, the heavy suites, and test-tsan: the system tests under ThreadSanitizer
# make test-threads  only test_threads.py under ThreadSanitizer
# make test-libraries  some tests with the oldest libcurl and the newest SQLite
# make install    also uninstall, deb, rpm and test-install: see docs/install.md
# make bench      ibmond against its peers; also soak and fuzz
# make lint       formatting, static checks and include rules
#
# SANITIZE=address,undefined (or thread) builds with sanitizers; give it a BUILD of its own.

BUILD ?= build
PYTHON ?= /usr/bin/python3
PKG_CONFIG ?= pkg-config
JOBS ?= $(shell nproc)
# One more than the cores, since many tests wait for a timeout.
TEST_JOBS ?= $(shell expr $(JOBS) + 1)

FOLDERS := util model collectors history mibs http redfish web agent
LIBRARIES := libibumad libibmad libmicrohttpd gnutls jansson sqlite3 libcrypt libcurl zlib

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
# These stay when CFLAGS is set. Fortifying does not: it needs -O, and distributions pick its level.
ARCHITECTURE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
BRANCH_PROTECTION_x86_64 := -fcf-protection=full
BRANCH_PROTECTION_aarch64 := -mbranch-protection=standard
HARDENING := -fPIE -fno-plt -fstack-protector-strong -fstack-clash-protection \
	$(BRANCH_PROTECTION_$(ARCHITECTURE))
override LDFLAGS += -pie -Wl,-z,relro,-z,now,-z,noexecstack
# gcc before 11 finds fields missing in initializers that name their fields.
OLD_GCC := $(filter 8 8.% 9 9.% 10 10.%,$(shell $(CC) -dumpversion 2>/dev/null))
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	$(if $(OLD_GCC),-Wno-missing-field-initializers) $(if $(WERROR),-Werror)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer -U_FORTIFY_SOURCE)
SOURCE_FLAGS = -std=c17 -D_GNU_SOURCE -I. $(shell $(PKG_CONFIG) --cflags $(LIBRARIES)) $(CPPFLAGS)
ALL_CFLAGS = $(SOURCE_FLAGS) -pthread $(WARNINGS) $(HARDENING) $(CFLAGS) $(SANITIZER_FLAGS)
# netsnmp-agent.pc would add the host-monitoring MIBs, and Perl with them.
ALL_LDLIBS = -Wl,--as-needed -lnetsnmpagent -lnetsnmp $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) \
	-lm $(LDLIBS)

SOURCES := $(sort $(wildcard $(FOLDERS:%=%/*.c) $(FOLDERS:%=%/*/*.c)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)
MAIN_OBJECT := $(BUILD)/obj/agent/main.o
UNIT_SOURCES := $(sort $(wildcard tests/unit/test_*.c))
UNIT_TESTS := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/unit/%)
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/obj/%.o, \
	$(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c)))

.PHONY: all unit-tests demo test test-full lint format clean
.SECONDARY:

all: $(BUILD)/ibmond

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libibmond.a: $(filter-out $(MAIN_OBJECT),$(OBJECTS))
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/ibmond: $(MAIN_OBJECT) $(BUILD)/libibmond.a
	@echo "LD $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(UNIT_SUPPORT) $(BUILD)/libibmond.a
	@mkdir -p $(@D)
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) -lcmocka \
		$(ALL_LDLIBS)

unit-tests: $(UNIT_TESTS)

# Each adds its own targets. The clients also add their sources to CLIENT_SOURCES.
include $(wildcard web/*.mk cli/*/*.mk packaging/*.mk tests/*/*.mk)

# The packages must be there before anything is compiled, hence the second make.
demo:
	@scripts/install-deps demo
	@$(MAKE) --no-print-directory -j$(JOBS) all lab
	@IBMOND_BUILD=$(BUILD) PYTHONPATH=tests exec $(PYTHON) -m lab.demo $${IBDIAGNET:+"$$IBDIAGNET"}

# The lab's self-tests and the packaging tests are not repeated under a sanitizer.
LEFT_OUT = $(if $(SANITIZE),--ignore=tests/system/harness --ignore=tests/system/packaging)

test: MARKERS = not full
test test-full:
	@scripts/install-deps $@
	@$(MAKE) --no-print-directory -j$(JOBS) all lab unit-tests
	IBMOND_BUILD=$(BUILD) $(PYTHON) -m pytest -n $(TEST_JOBS) -m "$(MARKERS)" $(LEFT_OUT) \
		$(PYTEST_FLAGS)
	$(if $(MARKERS),,@$(MAKE) --no-print-directory test-tsan)

C_FILES = $(shell find $(wildcard $(FOLDERS) cli) tests -name '*.[ch]')
SHELL_FILES = $(shell grep -rlE '^\#!.*\b(ba)?sh$$|^\# shellcheck shell=' .ci scripts packaging)
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(SOURCES) $(CLIENT_SOURCES))

# Through the object, a stamp depends on the headers too.
$(BUILD)/tidy/%.ok: %.c $(BUILD)/obj/%.o .clang-tidy
	@mkdir -p $(@D)
	@echo "TIDY $<"
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

# Debian 12's ESLint cannot parse today's JavaScript.
ESLINT_VERSION := 10.1.0
ESLINT := $(CURDIR)/build/tools/eslint-$(ESLINT_VERSION)

$(ESLINT)/bin/eslint:
	@command -v micromamba >/dev/null || { echo "make lint needs micromamba" >&2; exit 1; }
	$(CONDA_INSTALL) $(ESLINT) eslint==$(ESLINT_VERSION)

lint:
	@scripts/install-deps lint
	@clang-format --dry-run --Werror $(C_FILES)
	scripts/check-includes
	shellcheck $(SHELL_FILES)
	@$(MAKE) --no-print-directory $(ESLINT)/bin/eslint
	NODE_PATH=$(ESLINT)/lib/node_modules $(ESLINT)/bin/node \
		$(ESLINT)/lib/node_modules/eslint/bin/eslint.js web/page
	$(PYTHON) -m flake8
	$(PYTHON) -m mypy --strict tests/lab tests/soak tests/bench
	@$(MAKE) --no-print-directory -k -j$(JOBS) $(TIDY_STAMPS)

format:
	@clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

-include $(wildcard $(patsubst %.c,$(BUILD)/obj/%.d,$(SOURCES) $(CLIENT_SOURCES)) \
	$(BUILD)/obj/tests/unit/*.d)
