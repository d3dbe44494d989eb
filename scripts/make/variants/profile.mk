# The profiled image. Only its linking differs; runtime/profile/wrappers.c says how.

## PROFILE: 1 records stage events and prints them at exit, for `tilecore profile --log`
PROFILE ?= 0
$(if $(PROFILE),$(call require,PROFILE,0 1))
## PROFILE_EVENTS: how many of them each hart keeps (default 65536)
PROFILE_EVENTS ?= 65536

ifeq ($(PROFILE),1)
$(if $(HOSTED),$(error PROFILE=1 needs our boot code, which BOARD=$(HOSTED) lacks; use it on an emulated board))
$(if $(filter 1,$(CHECK)),$(error PROFILE=1 with CHECK=1 would measure the checker; choose one))
$(if $(shell echo $(call quote,$(PROFILE_EVENTS)) | grep -Ex '[1-9][0-9]{0,7}'),,\
    $(error PROFILE_EVENTS is '$(PROFILE_EVENTS)', and must be from 1 to 99999999))
LINK_VARIANT := $(LINK_VARIANT)-profile
WRAPPED := $(shell sed -n 's/^WRAP.[^,]*, \([a-z_]*\).*/\1/p' runtime/profile/wrappers.c)
VARIANT_LDFLAGS += $(WRAPPED:%=-Wl,--wrap=%) -Wl,--defsym=__profile_events=$(PROFILE_EVENTS)
endif
VARIANT_ONLY += $(if $(HOSTED),runtime/profile/%)
