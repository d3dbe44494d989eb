APP_SOURCES += tests/harness/check.c tests/harness/data.c
APP_SOURCES += $(addprefix examples/llama/,attention.c checkpoint.c file.c rotary.c transformer.c)
APP_SOURCES += examples/div_custom/div_custom.c examples/matmul_leaky_relu/matmul_leaky_relu.c
APP_CFLAGS += -Werror -Itests/harness -Iexamples
APP_LDFLAGS += $(if $(HOSTED),,-lsemihost)
