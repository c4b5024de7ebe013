/* Threads, handlers and priorities in words. Nothing here is escaped yet. */
#pragma once

#include "model/model.h"

/* 0 for the idle task, and TID_NONE for a handler. */
int32_t actor_tid(const struct model *model, actor who);
/* `comm` is a thread's name at the time, or NAME_NONE for its last. */
const char *actor_name(const struct model *model, actor who, name_id comm);

/*
 * A label is interned with the trace's names, so nobody frees it, and equal ones share their
 * memory. It is not for text that differs in every row.
 */
__attribute__((format(printf, 2, 3))) const char *label_printf(const struct model *model,
							       const char *format, ...);
/* "rt-hog (198)", "irq eth0", "idle" */
const char *actor_label(const struct model *model, actor who, name_id comm);
const char *thread_label(const struct model *model, uint32_t thread);
/* "FIFO 50" cannot be told from "RR 50", so it is "RT 50"; also "nice -5" and "deadline". */
const char *prio_label(const struct model *model, int prio);
/* The same for a sentence: "real-time priority 50", "nice -5" and "the deadline policy". */
const char *prio_words(const struct model *model, int prio);
/* "rt-hog (198), RT 50". The default priority is left out. */
const char *holder_label(const struct model *model, actor who, int prio);
