APP_LDFLAGS += -lsemihost
