/* The findings of many traces, merged. */
#pragma once

#include "session/session.h"

struct many_report {
	struct text notes; /* which the caller clears */
	size_t failures;
	bool has_damage;
};

/* It reads several traces at once, and each once. `progress` is never called twice at once. */
void many_findings_write(struct many_report *report, const struct question *question,
			 struct output *out, void (*progress)(float done));
