/* The on-target test harness. Cases register themselves; the program's arguments pick those whose
 * names contain one of them. A failed check ends its case. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <tilecore/tilecore.h>

typedef struct test_case {
    const char *name;
    void (*run)(void);
    struct test_case *next;
} test_case;
void test_register(test_case *test);

#define TEST(name)                                                                                 \
    static void test_##name(void);                                                                 \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        static test_case self = {#name, test_##name, NULL};                                        \
        test_register(&self);                                                                      \
    }                                                                                              \
    static void test_##name(void)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Checks belong to the host; a kernel reports through its outputs or tc_abort. */
#define FAIL(...)        test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define CHECK_OK(call)   test_status(__FILE__, __LINE__, (call), TC_OK, "")
/* The call must give `status`, with `text` somewhere in its message. */
#define CHECK_FAILS(call, status, text) test_status(__FILE__, __LINE__, (call), status, text)
#define CHECK_INT(index, expected, actual)                                                         \
    test_integer(__FILE__, __LINE__, index, (long long)(expected), (long long)(actual))
/* NaN equals NaN. With no tolerance, the sign of zero counts too. */
#define CHECK_NEAR(index, expected, actual, tolerance)                                             \
    test_real(__FILE__, __LINE__, index, expected, actual, tolerance)
#define CHECK_EXACT(index, expected, actual) CHECK_NEAR(index, expected, actual, 0)

void test_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4), noreturn));
void test_status(const char *file, int line, tc_status actual, tc_status expected,
                 const char *text);
void test_integer(const char *file, int line, size_t index, long long expected, long long actual);
void test_real(const char *file, int line, size_t index, double expected, double actual,
               double tolerance);

void test_skip(const char *reason) __attribute__((noreturn));
/* Skips the case on a device without the type. */
void test_needs(tc_dtype dtype);

/* Says which input a case is on, for the report if it fails. */
void test_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Seeded from the case's name, so that a case repeats whichever others run. */
uint32_t test_random(void);
size_t test_between(size_t least, size_t most);
double test_uniform(double low, double high);

/* A dense tensor between guard bytes, filled with TEST_POISON. When the case ends, or calls
 * test_release, the guards are checked and the tensors are freed. */
enum { TEST_POISON = 0xfd };
tc_tensor test_tensor(tc_dtype dtype, tc_shape shape);
tc_tensor test_random_tensor(tc_dtype dtype, tc_shape shape, double low, double high);
tc_tensor test_tensor_of(tc_dtype dtype, tc_shape shape, const double *values);
void test_release(void);

/* Element `index` in row-major order, whatever the strides. */
double test_get(const tc_tensor *tensor, size_t index);
void test_set(const tc_tensor *tensor, size_t index, double value);

/* Whether a dense tensor still holds nothing but TEST_POISON. */
bool test_untouched(const tc_tensor *tensor);

/* For the harness itself: runs one case and prints its verdict; starts its random numbers. */
typedef enum test_outcome { TEST_PASSED, TEST_FAILED, TEST_SKIPPED, TEST_OUTCOMES } test_outcome;
test_outcome test_run(const char *name, void (*run)(void));
test_outcome test_run_quietly(const char *name, void (*run)(void)); /* says nothing of a pass */
void test_seed(const char *name);

#endif
