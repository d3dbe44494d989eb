include tests/boards/timed/board.mk
BOARD_SOURCES += tests/boards/timed/controller.c
