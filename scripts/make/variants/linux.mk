# What other makefiles need to know of BOARD=linux, whichever board is chosen.
ON_LINUX := $(filter linux,$(HOSTED))

# Its tests fetch its tools, and need no others.
GOALS_WITHOUT_TOOLS += test-linux

# The linter reads these files as this machine's own, so that it needs no headers of riscv64 Linux.
tidy/boot/boards/linux/% tidy/tests/programs/linux/%: TIDY_FLAGS = -std=gnu11 $(WARNINGS) -Iinclude \
    -D_GNU_SOURCE -DTC_EXTENSIONS='""' -DTC_LEAST_VLEN=128
