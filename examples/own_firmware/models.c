#include "models.h"

#include "first.h"
#include "first_samples.h"
#include "second.h"
#include "second_samples.h"

#if FIRST_INPUT_COUNT != 1 || SECOND_INPUT_COUNT != 1 || !FIRST_SAMPLE_COUNT || !SECOND_SAMPLE_COUNT
#error "each model must have one input, and be emitted with a sample of it"
#endif

const model models[MODELS] = {
    {"first", first_init, first_run, first_inputs, first_outputs, first_samples},
    {"second", second_init, second_run, second_inputs, second_outputs, second_samples},
};
