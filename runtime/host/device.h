/* What the host layer needs of the layers that are linked above it. */
#ifndef RUNTIME_HOST_DEVICE_H
#define RUNTIME_HOST_DEVICE_H

#include <tilecore/dtype.h>

/* Defined by the copy engine. */
extern const char tc_engine_name[];

/* The types, and the least VLEN, that the library's vector code was compiled for. */
extern const tc_types tc_compiled_types;
extern const unsigned tc_compiled_vlen;

typedef struct tc_job tc_job;

/* Runs the blocks of a job that fall to this worker, until one fails. */
tc_status tc_run_blocks(tc_job *job);

#endif
