CTL_SOURCES := $(sort $(wildcard cli/ctl/*.c))
CLIENT_SOURCES += $(CTL_SOURCES)

all: $(BUILD)/ibmonctl

CTL_UTIL := $(filter-out util/database.c,$(filter util/%,$(SOURCES)))

$(BUILD)/ibmonctl: $(patsubst %.c,$(BUILD)/obj/%.o,$(CTL_SOURCES) $(CTL_UTIL))
	@echo "LD $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed \
		$(shell $(PKG_CONFIG) --libs libcurl jansson libcrypt) -lm $(LDLIBS)
