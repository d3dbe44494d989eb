# The checked build. docs/debugging.md says what it finds.

## CHECK: 1 builds with the checker
CHECK ?= 0
$(if $(CHECK),$(call require,CHECK,0 1))
## WATCHDOG: the seconds after which CHECK=1 reports a kernel that hangs; 0 for never (default 10)
WATCHDOG ?= 10
## CHECK_ACCESSES: 0 runs CHECK=1 as on a board, without the plugin that sees loads and stores
CHECK_ACCESSES ?= 1

tidy/runtime/check/%: TIDY_FLAGS += -DTC_CHECK

ifeq ($(CHECK),1)
$(if $(HOSTED),$(error CHECK=1 needs our boot code, which BOARD=$(HOSTED) lacks; use it on an emulated board))
$(call require,WATCHDOG,$(shell seq 0 3600),from 0 to 3600)
# The checker keeps an engine's routes, and makes its copies late; lazy is that for dma.
override COPY := $(if $(filter dma,$(COPY)),lazy,$(COPY))
VARIANT := $(VARIANT)-check

# Only code whose lines a report can give is instrumented, so $< picks the flags of each source.
STACK_CHECK := $(if $(filter clang,$(TOOLCHAIN)),-finstrument-function-entry-bare,-pg)
# Clang's check of indirect calls would load a word from before a function, which may be misaligned.
SANITIZER := -fsanitize=undefined $(if $(filter clang,$(TOOLCHAIN)),-fno-sanitize=function)
ROUNDING_WORKAROUND = $(if $(call arch_has,f),,\
    $(if $(filter %.c,$<),-include runtime/check/no_rounding_mode.h))
INSTRUMENT = $(if $(filter-out boot/% runtime/% kernels/vector/%,$<),\
    $(SANITIZER) $(STACK_CHECK) $(ROUNDING_WORKAROUND))
# No report gives the lines of the primitives.
NO_LINES = $(if $(filter kernels/vector/%,$<),-g0)
$(call require,CHECK_ACCESSES,0 1)
CHECK_PLUGIN_NAME := $(if $(ON_SPIKE)$(filter 0,$(CHECK_ACCESSES)),,check)
# Frame pointers lead from a fault to the kernel's line.
CHECK_CFLAGS = -DTC_CHECK -fno-omit-frame-pointer -fno-optimize-sibling-calls \
    $(strip $(INSTRUMENT) $(NO_LINES))
VARIANT_LDFLAGS += -Wl,--defsym=__watchdog_seconds=$(WATCHDOG)
AFTER_LINK = scripts/toolchain.sh require $(PYTHON):python3 && \
    PYTHONPATH=$(LINK_PACKAGES) $(PYTHON) -SP scripts/tilecore/lines.py
else
VARIANT_ONLY += runtime/check/%
endif
