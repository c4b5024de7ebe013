/* Follows what each process has mapped, and keeps the names that the recorded stacks will need. */
#pragma once

#include "formats/perf/maps.h"
#include "symbols/unwind.h"

struct user_code;

/* It starts from what /proc shows. */
struct user_code *user_code_new(void);
void user_code_free(struct user_code *code);
/* Takes perf's records of mappings, forks and execs. They count once they have been settled. */
void user_code_take(struct user_code *code, const struct perf_attr *attr,
		    struct perf_record record);
void user_code_settle(struct user_code *code);
/*
 * Call it when all stacks up to now have been noted. It keeps memory from growing with the number
 * of processes that have lived, and forgets what only stacks before `since_ns` needed.
 */
void user_code_tidy(struct user_code *code, int64_t now_ns, int64_t since_ns);

/* Without `may_walk`, it finds only a stack that it has met before. Gives the CPU time it took. */
int64_t user_code_unwind(struct user_code *code, int32_t pid, int64_t time_ns,
			 const struct stack_copy *copy, bool may_walk,
			 struct address_list *addresses);
void user_code_note(struct user_code *code, int32_t pid, int64_t time_ns,
		    const struct address_list *addresses);
/* Replaces the text with the lines for the stacks since that time. */
void user_code_describe(struct user_code *code, int64_t since_ns, struct text *out);
