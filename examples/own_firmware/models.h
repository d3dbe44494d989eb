/* The two emitted models, each with the one sample that it was emitted with. */
#ifndef MODELS_H
#define MODELS_H

#include <tilecore/tensor.h>

typedef struct model {
    const char *name;
    tc_status (*init)(size_t *workspace_bytes);
    tc_status (*run)(void *workspace, size_t workspace_bytes);
    const tc_tensor *input, *output;
    const unsigned char *sample;
} model;

enum { MODELS = 2 };
extern const model models[MODELS];

#endif
