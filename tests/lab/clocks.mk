# The library that moves one process's clocks. lab.mk has the flags.
lab: $(BUILD)/libibclocks.so

$(BUILD)/libibclocks.so: tests/lab/clocks.c tests/lab/clocks.mk
	@mkdir -p $(@D)
	$(CC) $(LAB_CFLAGS) -shared -Wl,-z,defs -o $@ $<
