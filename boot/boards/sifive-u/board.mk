COPY ?= dma
HARTS ?= 5
QEMU_HARTS = 2 3 4 5
MEMORY_MIB ?= 512
QEMU_MACHINE = -M sifive_u -bios none
