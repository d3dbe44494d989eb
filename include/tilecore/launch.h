/* Calling operators: plans, streams and events. These calls belong to the host, not to kernels. */
#ifndef TILECORE_LAUNCH_H
#define TILECORE_LAUNCH_H

#include <tilecore/context.h>
#include <tilecore/operator.h>

TC_BEGIN_DECLS

/* A validated, tiled call. It owns nothing, so it needs no clean-up. It refers to the tensors and
 * attributes that it was made with: keep them, unchanged, for as long as it is used. */
typedef struct tc_plan {
    uint64_t opaque[(sizeof(tc_call) + TC_PLAN_ROOM) / 8 + 8];
} tc_plan;

/* Launches on one stream run in order. A null stream is the default one, which always exists. */
typedef struct tc_stream tc_stream;
typedef struct tc_event tc_event;

/* Plans, allocates a workspace, launches on the default stream, and waits. */
tc_status tc_run(const tc_op *op, const tc_args *args);

/* Sets the type, shape and dense strides of each output in `args`, and leaves its data pointer. */
tc_status tc_infer(const tc_op *op, const tc_args *args);

/* Validates, infers and tiles. `workspace_bytes` may be null. */
tc_status tc_plan_init(tc_plan *plan, const tc_op *op, const tc_args *args,
                       size_t *workspace_bytes);

/* Queues the plan, which must outlive the launch. The workspace is aligned to 16 bytes. */
tc_status tc_launch(const tc_plan *plan, tc_stream *stream, void *workspace,
                    size_t workspace_bytes);

/* The same on other tensors, which differ from the planned ones in their addresses alone.
 * The attributes, and any input that is read when planning, stay the plan's. */
tc_status tc_launch_with(const tc_plan *plan, const tc_args *args, tc_stream *stream,
                         void *workspace, size_t workspace_bytes);

tc_status tc_stream_create(tc_context *context, tc_stream **stream);
/* Synchronises, destroys, and returns the status of synchronising. */
tc_status tc_stream_destroy(tc_stream *stream);

/* Runs the host's share of the blocks until the stream is empty. Returns the first error since the
 * last call; the launches that followed it on the stream were skipped. */
tc_status tc_synchronize(tc_stream *stream);

/* An event marks the launches that were on a stream when it was last recorded. */
tc_status tc_event_create(tc_context *context, tc_event **event);
tc_status tc_event_destroy(tc_event *event);
tc_status tc_event_record(tc_event *event, tc_stream *stream);
/* Later launches on `stream` wait for the marked ones. */
tc_status tc_stream_wait_event(tc_stream *stream, const tc_event *event);
/* Waits for the marked launches. Their errors stay with their stream. */
tc_status tc_event_synchronize(const tc_event *event);
/* Whether they are done. Each call runs the host's share of one launch, so polling ends. */
bool tc_event_done(const tc_event *event);

TC_END_DECLS
#endif
