/* The markers around a region, which the QEMU plugins look for. They are hints that do nothing. */
#ifndef TESTS_BENCH_MARKS_H
#define TESTS_BENCH_MARKS_H

#define BENCH_MARK(number) __asm__ volatile("slti x0, x0, " #number ::: "memory")

#endif
