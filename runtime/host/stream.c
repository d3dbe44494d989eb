/* Making streams, and ordering them with events. */
#include <limits.h>
#include <string.h>

#include "runtime/host/ledger.h"
#include "runtime/host/scheduler.h"

struct tc_event {
    tc_ticket marked;
#ifdef TC_CHECK
    tc_ticket follows[TC_JOB_RING];
#endif
};

static tc_status create(const char *caller, tc_context *context, tc_object_kind kind, size_t bytes,
                        void **handle)
{
    TC_HOLD_DEVICE();
    TC_TRY(tc_object_check(caller, context, TC_OBJECT_CONTEXT));
    if (!handle)
        return tc_fail(TC_ERROR_ARGUMENT, "%s: the place for the handle is null", caller);
    return tc_object_create(context, kind, bytes, handle);
}

/* Checks both handles, and turns a null stream into the default one. */
static tc_status check_pair(const char *caller, const tc_event *event, tc_stream **stream)
{
    TC_TRY(tc_object_check(caller, event, TC_OBJECT_EVENT));
    if (*stream)
        return tc_object_check(caller, *stream, TC_OBJECT_STREAM);
    *stream = &tc_default_stream;
    return TC_OK;
}

tc_status tc_stream_create(tc_context *context, tc_stream **stream)
{
    return create(__func__, context, TC_OBJECT_STREAM, sizeof **stream, (void **)stream);
}

tc_status tc_stream_destroy(tc_stream *stream)
{
    TC_HOLD_DEVICE();
    TC_TRY(tc_require_host());
    TC_TRY(tc_object_check(__func__, stream, TC_OBJECT_STREAM));
    tc_status status = tc_wait_for_stream(stream);
    tc_object_destroy(stream);
    return status;
}

tc_status tc_event_create(tc_context *context, tc_event **event)
{
    return create(__func__, context, TC_OBJECT_EVENT, sizeof **event, (void **)event);
}

tc_status tc_event_destroy(tc_event *event)
{
    TC_HOLD_DEVICE();
    TC_TRY(tc_object_check(__func__, event, TC_OBJECT_EVENT));
    tc_object_destroy(event);
    return TC_OK;
}

tc_status tc_event_record(tc_event *event, tc_stream *stream)
{
    TC_HOLD_DEVICE();
    TC_TRY(check_pair(__func__, event, &stream));
    event->marked = stream->tail;
    TC_CHECKED(memcpy(event->follows, stream->follows, sizeof event->follows));
    return TC_OK;
}

tc_status tc_stream_wait_event(tc_stream *stream, const tc_event *event)
{
    TC_HOLD_DEVICE();
    TC_TRY(check_pair(__func__, event, &stream));
    if (stream->tail < event->marked)
        stream->tail = event->marked;
    TC_CHECKED(tc_check_follow(stream->follows, event->follows));
    return TC_OK;
}

tc_status tc_event_synchronize(const tc_event *event)
{
    TC_HOLD_DEVICE();
    TC_TRY(tc_require_host());
    TC_TRY(tc_object_check(__func__, event, TC_OBJECT_EVENT));
    tc_retire_jobs(event->marked, ULONG_MAX);
    return TC_OK;
}

bool tc_event_done(const tc_event *event)
{
    TC_TRY_TO_HOLD(held);
    if (!held)
        return false;
    /* A bad handle marks nothing, so that a polling loop still ends. */
    return tc_require_host() != TC_OK ||
           tc_object_check(__func__, event, TC_OBJECT_EVENT) != TC_OK ||
           tc_retire_jobs(event->marked, 1);
}
