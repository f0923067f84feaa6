# The status page's files are compiled in: each becomes a row of the table in web/assets.c.
LIBRARIES += zlib
SOURCE_FLAGS += -I$(BUILD)/generated
PAGE_FILES := $(sort $(wildcard web/page/*))

$(BUILD)/obj/web/assets.o: $(BUILD)/generated/web/page_files.h

$(BUILD)/generated/web/page_files.h: $(PAGE_FILES) web/page web/web.mk
	@mkdir -p $(@D)
	@for file in $(PAGE_FILES); do \
		echo "{ \"$${file##*/}\","; \
		od -An -v -tx1 "$$file" | sed 's/ /\\x/g; s/.*/"&"/'; \
		echo "},"; \
	done >$@.part
	@mv $@.part $@
