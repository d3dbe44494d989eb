# QEMU's virt machine with a 32-bit core that has f32 vectors, and neither f16 nor f64.
BOARD_SOURCES = boot/boards/virt/board.c
MEMORY_MAP = linker/virt.ld
ARCH ?= rv32imafc_zve32f
MEMORY_MIB ?= 512
QEMU_MACHINE = -M virt -bios none
QEMU_CPU = rv32,d=false,zve32f=true,elen=32,zba=false,zbb=false,zbs=false
