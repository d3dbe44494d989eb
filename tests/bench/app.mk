ifneq ($(filter f32,$(VECTOR_TYPES)),)
APP_SOURCES += $(addprefix examples/llama/,checkpoint.c file.c transformer.c)
APP_SOURCES += examples/div_custom/div_custom.c examples/matmul_leaky_relu/matmul_leaky_relu.c
else
FLOAT_WORKLOADS := blas elementwise llama matmul movement quantized reduce user_kernels window
APP_SOURCES := $(filter-out $(foreach name,$(FLOAT_WORKLOADS),%/$(name).c),$(APP_SOURCES))
endif
APP_SOURCES += tests/harness/check.c tests/harness/data.c
APP_CFLAGS += -Werror -Itests/harness -Iexamples -DTEST_SKIPS_WHAT_IT_CANNOT_HOLD
APP_LDFLAGS += $(if $(HOSTED),,-lsemihost)
