MEMORY_MAP = linker/virt.ld
COPY ?= dma
HARTS ?= 1
# Without -icount, minstret follows the host's clock.
QEMU_MACHINE = -M virt -m 512M -bios none -icount shift=0,sleep=off
