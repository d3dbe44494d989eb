OPENBLAS := $(shell scripts/toolchain.sh unpack openblas-1 riscv64 libopenblas-serial-dev)
$(if $(OPENBLAS),,$(error Debian's OpenBLAS could not be unpacked; see the messages above))

APP_SOURCES += tests/bench/main.c tests/bench/timing.c tests/harness/check.c tests/harness/data.c
APP_CFLAGS += -Werror -Itests/harness
APP_LDFLAGS += $(call quote,$(OPENBLAS)/usr/lib/riscv64-linux-gnu/openblas-serial/libopenblas.a)
