# libtilecore.a, the copy engines, and the board's boot code.

sources_in = $(sort $(shell find $(1) -name '*.[cS]'))

# A typed source names its element types in a comment, and is compiled once for each. Those are most
# of the build, and make no calls that the checker hears, so a checked build links the normal ones.
TYPED_BUILD := $(OBJECTS:-check=)
TYPED_SOURCES := $(shell grep -rl --include='*.c' 'Compiled for:' kernels)
types_of = $(filter $(VECTOR_TYPES),$(shell sed -n 's/.*Compiled for:\([a-z0-9 ]*\).*/\1/p' $(1)))
type_flags = -DKIND=$(if $(filter f%,$(1)),f,$(if $(filter i%,$(1)),i,u)) \
    -DSEW=$(patsubst f%,%,$(patsubst i%,%,$(patsubst u%,%,$(1))))

LIBRARY := $(OBJECTS)/libtilecore.a
LIBRARY_SOURCES := $(filter-out runtime/device/engines/% $(VARIANT_ONLY) $(TYPED_SOURCES),\
    $(call sources_in,runtime kernels))
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%=$(OBJECTS)/%.o) $(foreach source,$(TYPED_SOURCES),\
    $(foreach type,$(call types_of,$(source)),$(TYPED_BUILD)/$(source).$(type).o))
ENGINE_OBJECT := $(OBJECTS)/runtime/device/engines/$(COPY).c.o
# Boot code is the same for all boards of one mode.
BOOT_BUILD := $(OBJECTS)/$(BOARD_MODE)
BOARD_BUILD := $(OBJECTS)/boards/$(BOARD_ID)
BOOT_SOURCES := $(if $(HOSTED),,$(filter-out $(if $(BOARD_CHECKSUM),,boot/checksum.c),$(wildcard boot/*.[cS])) \
    $(wildcard boot/drivers/*.c) boot/modes/$(BOARD_MODE).c)
BOOT_OBJECTS := $(BOOT_SOURCES:%=$(BOOT_BUILD)/%.o) $(BOARD_SOURCES:%=$(BOARD_BUILD)/%.o)

MARCH = $(ARCH)
$(OBJECTS)/runtime/host/% $(BOOT_BUILD)/% $(BOARD_BUILD)/%: MARCH = $(BASE_ARCH)
$(BOOT_BUILD)/boot/features_needed.c.o: MARCH = $(ARCH)
$(OBJECTS)/kernels/vector/% $(TYPED_BUILD)/kernels/vector/%: OPTIMIZATION = -O2
# The int8 loops are ordered and unrolled by hand, so they lose little in a build for size.
$(OBJECTS)/kernels/vector/int8/%: OPTIMIZATION = $(if $(filter size,$(OPTIMIZE)),$(FOR_SIZE),-O2)
# Code that runs once, at boot or when a plan is made, is always built small.
SMALL_BOOT := start arguments bootargs console exit features layout platform stack trap drivers/device_tree
SMALL_RUNTIME := host/attribute host/bind_unchecked host/error host/footprint host/hold host/plan \
    host/platform host/run host/signature host/tensor host/validate \
    device/sweep/plan device/sweep/route device/sweep/validate
SMALL_KERNELS := ops/axes ops/elementwise/binary ops/elementwise/infer
$(SMALL_BOOT:%=$(BOOT_BUILD)/boot/%.c.o) $(SMALL_RUNTIME:%=$(OBJECTS)/runtime/%.c.o) \
    $(SMALL_KERNELS:%=$(OBJECTS)/kernels/%.c.o): OPTIMIZATION = $(FOR_SIZE)

TYPED_CFLAGS = $(UNCHECKED_CFLAGS) $(WARNINGS) -I. -fno-strict-aliasing -DTC_ARCH='"$(ARCH)"'
TYPED_STAMP := $(call stamp,$(TYPED_BUILD)/typed-flags,$(COMPILER_IDENTITY) $(TYPED_CFLAGS))
LIBRARY_CFLAGS = $(TYPED_CFLAGS) $(UNPADDED) $(CHECK_CFLAGS)
FLAGS_STAMP := $(call stamp,$(OBJECTS)/flags,$(COMPILER_IDENTITY) $(LIBRARY_CFLAGS) \
    $(SANITIZER) $(FOR_SIZE) $(SMALL_BOOT) $(SMALL_RUNTIME) $(SMALL_KERNELS))

# $(call compile,FLAGS)
define compile
@mkdir -p $(@D)$(progress)
$(QUIET)$(TARGET_CC) -march=$(MARCH) $(1) -MMD -MP -MT $@ -MF $@.d.new -c $< -o $@.new
@scripts/record.sh finish $@ $<
endef

$(OBJECTS)/%.o: % $(FLAGS_STAMP)
	$(call compile,$(LIBRARY_CFLAGS))
$(BOOT_BUILD)/%.o: % $(FLAGS_STAMP)
	$(call compile,$(LIBRARY_CFLAGS) -DTC_SUPERVISOR=$(if $(filter supervisor,$(BOARD_MODE)),1,0))
# A port sees only the public headers, and its warnings do not stop it. It may leave out the last
# members of a driver, which are optional.
$(BOARD_BUILD)/%.o: % $(FLAGS_STAMP)
	$(call compile,$(TARGET_CFLAGS) -Wall -Wextra -Wno-missing-field-initializers \
	    -DTC_BOARD_NAME='"$(BOARD_NAME)"')
define typed_rule
$(TYPED_BUILD)/%.$(1).o: % $(TYPED_STAMP)
	$$(call compile,$$(TYPED_CFLAGS) $(call type_flags,$(1)))
endef
$(foreach type,$(VECTOR_TYPES),$(eval $(call typed_rule,$(type))))

$(LIBRARY): $(LIBRARY_OBJECTS) $(call stamp,$(OBJECTS)/members,$(LIBRARY_OBJECTS))
	@rm -f $@.new
	$(QUIET)$(TOOL_PREFIX)ar qcs $@.new $(LIBRARY_OBJECTS)
	@mv $@.new $@

-include $(addsuffix .d,$(call current,$(LIBRARY_OBJECTS) $(ENGINE_OBJECT) $(BOOT_OBJECTS)))
