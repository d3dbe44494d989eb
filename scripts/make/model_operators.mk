# `tilecore model --app` leaves a link to a folder of operators in its project. That folder is built
# as an APP of its own would be, but any main() of its own goes unused.

MODEL_DIR := $(APP_DIR)
MODEL_SOURCES := $(APP_SOURCES)
APP_DIR := $(MODEL_DIR)/model_operators
APP_SOURCES := $(call sources_of,$(APP_DIR))
-include $(APP_DIR)/app.mk
APP_SOURCES := $(MODEL_SOURCES) $(APP_SOURCES)
APP_CFLAGS := $(APP_CFLAGS) -I$(APP_DIR)
APP_CXXFLAGS := $(APP_CXXFLAGS)
APP_LDFLAGS := $(APP_LDFLAGS)
APP_DIR := $(MODEL_DIR)
$(APP_BUILD)/app/model_operators/%.o: APP_CFLAGS += -Dmain=unused_main
