include boot/boards/virt-rv32-int/board.mk
BOARD_SOURCES = $(BOARD_DIR)/board.c
