# Our QEMU plugins, for this host and its QEMU. Each is a file or a folder of scripts/tilecore/plugins.

# QEMU 11.1 changed the API.
PLUGIN_API ?= $(or $(shell $(QEMU64) --version | sed -n '1s/.*version \([0-9]*\)\.\([0-9]*\).*/\1 \2/p' | \
    awk '{ print ($$1 * 100 + $$2 >= 1101 ? 7 : 4) }'),$(error cannot tell the version of $(QEMU64)))
plugin_sources = $(wildcard scripts/tilecore/plugins/$(1).c scripts/tilecore/plugins/$(1)/*.c)
plugin_file = $(BUILD)/plugins/$(1)-$(PLUGIN_API).so

# The checksum of all that any of them reads, so that none is stale whatever the files' ages.
PLUGIN_STAMP = $(call stamp,$(BUILD)/plugins/sources,$(shell cat scripts/make/plugins.mk \
    runtime/check/*.h $$(find scripts/tilecore/plugins -name '*.[ch]' | sort) | cksum))

ifneq ($(PLUGIN)$(CHECK_PLUGIN_NAME),)
PLUGIN_API := $(PLUGIN_API)
$(call plugin_file,%): $(PLUGIN_STAMP)
	@scripts/toolchain.sh require cc:gcc
	$(QUIET)cc -std=gnu11 -O3 -flto -shared -fPIC -pthread -DPLUGIN_API=$(PLUGIN_API) -I. \
	    $(call plugin_sources,$*) -o $@.new
	@mv $@.new $@
endif

# For the host tools: builds the one that PLUGIN names, and prints its path.
.PHONY: plugin
plugin:
	@$(LOCKED_MAKE) -s $(call plugin_file,$(PLUGIN))
	@echo $(call quote,$(abspath $(call plugin_file,$(PLUGIN))))
