# test_rule_costs.c counts the calls of these functions.
COUNTED_FUNCTIONS := hostlist_match patterns_match text_distance strcmp map_next
$(BUILD)/unit/test_rule_costs: private override LDFLAGS += $(COUNTED_FUNCTIONS:%=-Wl,--wrap=%)
