BOARD_CHECKSUM = yes
MEMORY_MIB ?= 512
QEMU_MACHINE = -M virt -bios none
QEMU_FLASH_BYTES = 32M
QEMU_LOAD = -drive $(call quote,if=pflash$(comma)unit=0$(comma)format=raw$(comma)readonly=on$(comma)file=$(call qemu_text,$(abspath $(FLASH)))) \
    $(if $(value ARGS),-fw_cfg name=opt/tilecore/arguments$(comma)string=$(call quote,$(call qemu_text,$(BOOT_ARGS))))
