# make bench runs every benchmark; BENCH="sweep walk" only those. See docs/performance.md.
BENCH_PROGRAMS := $(addprefix $(BUILD)/bench/,libtap.so replay trivial_snmp trivial_http burst)
BENCH_PROGRAMS += $(BUILD)/bench/fill_history
BENCH_CFLAGS = -std=c17 -D_GNU_SOURCE -O2 -g -pthread $(WARNINGS)

.PHONY: bench bench-programs
bench-programs: $(BENCH_PROGRAMS)

bench:
	@scripts/install-deps bench
	@$(MAKE) --no-print-directory -j$(JOBS) all lab bench-programs
	@IBMOND_BUILD=$(BUILD) PYTHONPATH=tests exec $(PYTHON) -m bench $(BENCH)

$(BUILD)/bench/libtap.so: tests/bench/tap.c tests/bench/tap.h
	@mkdir -p $(@D)
	$(CC) $(BENCH_CFLAGS) -fPIC -shared -o $@ $<

$(BUILD)/bench/fill_history: $(BUILD)/obj/tests/bench/fill_history.o $(BUILD)/libibmond.a
	@mkdir -p $(@D)
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)
-include $(BUILD)/obj/tests/bench/fill_history.d

$(BUILD)/bench/%: tests/bench/%.c tests/bench/tap.h
	@mkdir -p $(@D)
	$(CC) $(BENCH_CFLAGS) -o $@ $< -Wl,--as-needed -libumad -lnetsnmpagent -lnetsnmp \
		-lmicrohttpd -lssl -lcrypto
