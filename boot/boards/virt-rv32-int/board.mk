# QEMU's virt machine with the least core that will do: one hart, integer vectors, no atomics.
BOARD_SOURCES = boot/boards/virt/board.c
ARCH ?= rv32im_zve32x
LOCAL_KIB ?= 8
OPTIMIZE ?= size
HARTS ?= 1
QEMU_HARTS = 1
MEMORY_MIB ?= 512
QEMU_MACHINE = -M virt -bios none
in_arch = $(if $(call arch_has,$(1)),true,false)
QEMU_CPU = rv32,a=$(call in_arch,a),zawrs=false,c=$(call in_arch,c),f=false,d=false,zfa=false,zve32x=true,elen=32,zba=false,zbb=false,zbs=false
