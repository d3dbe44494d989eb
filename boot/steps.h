/* Words for the times when printf cannot be used: these need neither variables nor an FPU. */
#ifndef BOOT_STEPS_H
#define BOOT_STEPS_H

#include <stdint.h>

typedef enum tc_step {
    STEP_VERIFY,
    STEP_MEMORY,
    STEP_EXTENSIONS,
    STEP_PROBE,
    STEP_START_HART,
    STEP_AWAIT_HART,
    STEP_WORKERS,
    STEP_CONSTRUCTORS,
    STEP_MAIN,
} tc_step;

/* Says what boot does next, and on or for which hart. BOOT_STEPS=1 links the first name to the
 * second, and other images have neither. */
void tc_boot_step(tc_step step, unsigned hart) __attribute__((weak));
void tc_boot_print_step(tc_step step, unsigned hart);

/* Writes a number into `text`, and returns where it starts. */
typedef char tc_digits[11];
const char *tc_decimal(tc_digits text, uint32_t number);

#endif
