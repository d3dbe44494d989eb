BOARD_MODE = supervisor
MEMORY_MIB ?= 512
QEMU_MACHINE = -M virt -bios $(call quote,$(OPENSBI))
