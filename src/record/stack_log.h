/* Takes stacks with perf, and turns them into the records that ftrace would have logged. */
#pragma once

#include "record/facts.h"
#include "record/weaver.h"

struct stack_log;

/* It always takes the stacks of threads that block, and of running ones at each tick. */
struct stack_log *stack_log_open(const struct description *description, bool at_every_switch,
				 struct error *err);
void stack_log_close(struct stack_log *log);
void stack_log_set_enabled(struct stack_log *log, bool on);
/*
 * Gives the stacks up to now to the weavers, of which each CPU has one, and new threads to the
 * facts. Nothing before `since_ns` will be saved. It returns the time that it has come to.
 */
int64_t stack_log_collect(struct stack_log *log, struct weaver *weavers, struct facts *facts,
			  int64_t since_ns);
/* Replaces the text with the lines that name the code in the stacks since that time. */
void stack_log_describe(struct stack_log *log, int64_t since_ns, struct text *out);
uint64_t stack_log_losses(const struct stack_log *log);
