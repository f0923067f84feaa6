# make soak  link churn under load for SOAK_MINUTES; docs/faults.md says what it judges.
# With SOAK_SABOTAGE=1 the daemon is made to leak and to drop connections, so it must fail.
SOAK_MINUTES ?= 30

.PHONY: soak
soak:
	@scripts/install-deps test
	@$(MAKE) --no-print-directory -j$(JOBS) all lab
	@IBMOND_BUILD=$(BUILD) PYTHONPATH=tests exec $(PYTHON) -m soak $(SOAK_MINUTES) \
		$(if $(SOAK_SABOTAGE),--sabotage)

lab: $(BUILD)/libibsabotage.so

$(BUILD)/libibsabotage.so: tests/soak/sabotage.c tests/soak/soak.mk
	@mkdir -p $(@D)
	$(CC) $(LAB_CFLAGS) -shared -Wl,-z,defs -o $@ $<
