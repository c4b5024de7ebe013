/* The question for why about one wait, sleep or call. */
#pragma once

#include "session/question.h"

/* It points into itself, so it is not to be copied or cleared. */
struct interval_question {
	struct question question;
	struct range tid;
	char *name;
};

/* `name` is a call's, and must outlive it. False if why has nothing to say of such an interval. */
bool interval_question_init(struct interval_question *about, const struct question *asked,
			    const struct interval *interval, int32_t tid, const char *name);
