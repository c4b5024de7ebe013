/* The question for why about one wait, sleep or call. */
#pragma once

#include "cli/request.h"

/* It points into itself, so it is not to be copied or cleared. */
struct explanation {
	struct request request;
	struct range tid;
	char *name;
};

/* `name` is a call's, and must outlive it. False if why has nothing to say of such an interval. */
bool explanation_init(struct explanation *explanation, const struct request *asked,
		      const struct interval *interval, int32_t tid, const char *name);
