# Finding the board. Its board.mk may set the variables that docs/boards.md lists.

## BOARD: the machine: a name in boot/boards (default virt), or the folder of a port
ifeq ($(origin BOARD),undefined)
BOARD := $(if $(ON_SPIKE),spike,virt)
endif
unexport BOARD
BOARDS := $(notdir $(wildcard boot/boards/*))
ifeq ($(words $(value BOARD)) $(filter $(BOARDS),$(value BOARD)),1 $(value BOARD))
BOARD_ID := $(BOARD)
BOARD_NAME := $(BOARD)
BOARD_DIR := boot/boards/$(BOARD)
else
BOARD_ID := $(call link_folder,$(value BOARD),$(BUILD)/boards)
$(if $(BOARD_ID),,$(error BOARD is '$(value BOARD)', and must be a folder or one of: $(BOARDS)))
BOARD_DIR := $(BUILD)/boards/$(BOARD_ID)
BOARD_NAME := $(shell basename "$$(readlink $(BOARD_DIR))" | tr -d '\n' | tr -c 'A-Za-z0-9_.+-' _)
endif

BOARD_SOURCES := $(wildcard $(BOARD_DIR)/*.[cS])
MEMORY_MAP := $(or $(wildcard $(BOARD_DIR)/*.ld),$(wildcard linker/$(BOARD_ID).ld))
BOARD_MODE := machine
-include $(BOARD_DIR)/board.mk

# Spike has virt's memory and CLINT, so the boards that are virt need only its console and exit.
ifeq ($(ON_SPIKE) $(BOARD_SOURCES),spike boot/boards/virt/board.c)
BOARD_ID := $(BOARD_ID)-on-spike
BOARD_SOURCES := $(wildcard boot/boards/spike/*.c)
endif
ifneq ($(filter boot/boards/spike/board.c,$(BOARD_SOURCES)),)
SPIKE_MACHINE ?= -m$(or $(MEMORY_MIB),512)
# The host's files go by HTIF where there is no semihosting (boot/drivers/htif_files.c).
VARIANT_LDFLAGS += -Wl,--wrap=sys_semihost
endif

# These run in a system that has started already, and take none of our boot code.
HOSTED := $(filter none linux,$(BOARD_ID))
ifndef HOSTED
$(if $(BOARD_SOURCES),,$(error BOARD '$(value BOARD)' holds no C file to define tc_this_board))
$(if $(filter 1,$(words $(MEMORY_MAP))),,$(error BOARD '$(value BOARD)' must hold one memory map, a .ld file))
$(call require,BOARD_MODE,machine supervisor)
endif
