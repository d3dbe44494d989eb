QEMU_HARTS = 1 2 3 4 5 6 7 8
MEMORY_MIB ?= 512
QEMU_MACHINE = -M spike -bios none
MEMORY_MAP = linker/virt.ld
# Input comes by semihosting, if at all; boot/drivers/htif.c says why.
QEMU_SEMIHOSTING =
QEMU_CONSOLE = -serial file:/dev/stdout -chardev stdio,id=input -semihosting-config chardev=input
