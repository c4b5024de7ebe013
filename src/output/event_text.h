/* Events as the kernel would print them, with nine decimals, so that whylate reads them back. */
#pragma once

#include "model/survey.h"

struct event_style {
	bool in_cycles;
	bool with_buffers; /* which matter only where events were lost */
};

void event_text_header(struct text *out, unsigned cpus);
void event_text_process(struct text *out, int32_t pid, const char *name);
void event_text_line(struct text *out, const struct event_style *style,
		     const struct described_event *described);
void event_text_gap(struct text *out, const struct event_style *style, const struct gap *gap);
