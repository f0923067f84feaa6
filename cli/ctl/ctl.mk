CTL_SOURCES := $(sort $(wildcard cli/ctl/*.c))
CLIENT_SOURCES += $(CTL_SOURCES)

all: $(BUILD)/ibmonctl

# Of the daemon's archive it takes only util/.
$(BUILD)/ibmonctl: $(CTL_SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/libibmond.a
	@echo "LD $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed \
		$(shell $(PKG_CONFIG) --libs libcurl jansson libcrypt) -lm $(LDLIBS)
