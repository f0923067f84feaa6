# make fuzz                    runs each fuzz target briefly, from a fixed seed
# make fuzz FUZZ_SECONDS=600   runs each for that long; FUZZ_TARGETS="config lists" picks some
FUZZ_BUILD ?= build/fuzz
FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SUPPORT := $(patsubst %,$(BUILD)/obj/tests/%.o, \
	fuzz/input fuzz/outputs unit/fixture unit/mib_order unit/pretend_channel)
FUZZ_WRAPPED := clock_now pusher_wake
# Loops over an empty array add 0 to NULL, which gcc allows and clang counts as an overflow.
FUZZ_CFLAGS := -O1 -gline-tables-only -fno-omit-frame-pointer -fno-sanitize-recover=all \
	-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow \
	-Wno-missing-field-initializers

.PHONY: fuzz fuzz-programs
fuzz:
	@scripts/install-deps fuzz
	@$(MAKE) --no-print-directory -j$(JOBS) fuzz-programs
	@$(PYTHON) tests/fuzz/run.py --build $(FUZZ_BUILD) --jobs $(JOBS) \
		$(if $(FUZZ_SECONDS),--seconds $(FUZZ_SECONDS)) $(FUZZ_TARGETS)

fuzz-programs:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang SANITIZE= WERROR= \
		CFLAGS='$(FUZZ_CFLAGS)' $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/fuzz_%)

$(BUILD)/fuzz_management: FUZZ_WRAPPED += send recv
$(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(FUZZ_SUPPORT) $(BUILD)/libibmond.a
	@echo "LD $@"
	@$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $(FUZZ_WRAPPED:%=-Wl,--wrap=%) $(LDFLAGS) -o $@ $^ \
		$(ALL_LDLIBS)

-include $(wildcard $(BUILD)/obj/tests/fuzz/*.d)
