/* The phrases that the causes' sentences are made of. Nothing here is escaped yet. */
#pragma once

#include "output/actor_text.h"
#include "rounds/roles.h"
#include "why/causes/cause.h"

/* "waited 3 ms", or "was blocked for 3 ms". */
void clause_verb(const struct clause *clause, const char *verb);
/* The same, or "slept 4 times, for 3 ms in all". */
void clause_verb_times(const struct clause *clause, const char *verb);
/* " on CPU 2", where `before` is "on ". */
void clause_cpu(const struct clause *clause, const char *before);
/* "blocker (194), RT 50" */
void clause_culprit(const struct clause *clause);
/* "waited 3 ms for CPU 2 while blocker (194) ran" */
void clause_behind_culprit(const struct clause *clause);
/* ", until woken by" and the culprit, if there is one. */
void clause_waker(const struct clause *clause);
