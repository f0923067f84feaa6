# Unit tests that need more objects than their own, the shared helpers and the daemon's library.

# The tests of the alarm rules are one program, so that it can tell which kinds have no test.
ALARM_TEST_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/unit/alarms/*.c))
$(BUILD)/unit/test_alarms: $(ALARM_TEST_OBJECTS)
-include $(wildcard $(ALARM_TEST_OBJECTS:.o=.d))

$(BUILD)/unit/test_check_modes: $(BUILD)/obj/cli/check/modes.o $(BUILD)/obj/cli/check/rows.o

$(BUILD)/unit/test_history: $(BUILD)/obj/tests/unit/alarms/rig.o

$(BUILD)/unit/test_http_load: override LDFLAGS += -Wl,--wrap=clock_now,--wrap=wait_until
$(BUILD)/unit/test_outages: private override LDFLAGS += -Wl,--wrap=hardware_assemble
$(BUILD)/unit/test_congestion_trees: $(BUILD)/obj/tests/unit/traffic/packets.o
-include $(wildcard $(BUILD)/obj/tests/unit/traffic/packets.d)
