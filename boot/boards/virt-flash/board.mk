BOARD_CHECKSUM = yes
QEMU_MACHINE = -M virt -m 512M -bios none
QEMU_FLASH_BYTES = 32M
QEMU_LOAD = -drive $(call quote,if=pflash$(comma)unit=0$(comma)format=raw$(comma)readonly=on$(comma)file=$(call qemu_text,$(abspath $(FLASH)))) \
    $(if $(value ARGS),-fw_cfg name=opt/tilecore/arguments$(comma)string=$(call quote,$(call qemu_text,$(BOOT_ARGS))))
