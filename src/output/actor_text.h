/* Threads, handlers and priorities in words. */
#pragma once

#include "base/text.h"
#include "model/model.h"

/* 0 for the idle task, and TID_NONE for a handler. */
int32_t actor_tid(const struct model *model, actor who);
/* `comm` is a thread's name at the time, or NAME_NONE for its last. */
const char *actor_name(const struct model *model, actor who, name_id comm);
/* "rt-hog (198)", "irq eth0", "idle": not yet escaped. */
void actor_describe(struct text *out, const struct model *model, actor who, name_id comm);
/* "FIFO 50" cannot be told from "RR 50", so it is "RT 50"; also "nice -5" and "deadline". */
void prio_describe(struct text *out, int prio);
