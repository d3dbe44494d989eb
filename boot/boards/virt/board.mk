MEMORY_MIB ?= 512
QEMU_MACHINE = -M virt -bios none
