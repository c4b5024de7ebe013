/* The code behind a diagnosis: where the path was stuck, and what the culprit ran. */
#pragma once

#include "why/diagnosis.h"

/* Sets the diagnosis's `code`. Its insight must be set. */
void code_find(struct diagnosis *diagnosis, const struct history *history);

/* Whether the culprit's code is what many threads ran, and not one thread or a handler. */
static inline bool code_is_of_crowd(const struct diagnosis *diagnosis)
{
	return diagnosis_blames_crowd(diagnosis) && !actor_is_handler(diagnosis->main->longest.by);
}

struct function_list {
	ARRAY(const char *);
};

/* code_words.c. Nothing there is escaped yet. */

/* From the innermost of each stack, and each once. */
void code_list_functions(const struct code *code, const struct model *model,
			 struct function_list *functions);
/* "fsync, called from commit (db.c:12)", or as much of that as is known; or NULL. */
const char *code_place_of_sleep(const struct model *model, stack_id stack, name_id call);
/* The same for the culprit. */
const char *code_place_of_culprit(const struct model *model, const struct code *code);
/* "do_nanosleep < clock_nanosleep < nap < main". It leaves out the middle of a long one. */
void code_add_stack(struct text *out, const struct model *model, stack_id stack);
/* What its section kept off, such as "interrupts". */
const char *code_section_words(const struct code *code);
