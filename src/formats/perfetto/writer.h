/* Events as a trace for Perfetto's UI. It adds whole packets to a text that the caller drains. */
#pragma once

#include "event/reader.h"

struct perfetto_writer;

struct perfetto_writer *perfetto_writer_new(struct text *out, const struct trace_info *info);
/* Writes what it still holds. */
void perfetto_writer_close(struct perfetto_writer *writer);

/* For the first thread that has each tid. `pid` may be TID_NONE, and the names NULL. */
void perfetto_write_thread(struct perfetto_writer *writer, int32_t tid, int32_t pid,
			   const char *first_name, const char *last_name);
/* After this, the UI takes the tid for a new thread, which ftrace events can name. */
void perfetto_write_thread_end(struct perfetto_writer *writer, const struct event *where,
			       int32_t tid);
/* In time order. `as` is NULL, or the name of the catalog's event that it is to become. */
void perfetto_write_event(struct perfetto_writer *writer, const struct event *event,
			  const struct detail *detail, const char *as);
/* Before the CPU's next event, or at its end. */
void perfetto_write_loss(struct perfetto_writer *writer, uint16_t cpu, int64_t end_ns);
/* As atrace marks one, with a NULL name for its end. Each thread's come in time order, after all
 * events. */
void perfetto_write_slice(struct perfetto_writer *writer, const struct event *where,
			  const char *name);
