/* Events as the kernel would print them, with nine decimals, so that whylate reads them back. */
#pragma once

#include "model/survey.h"

#define KNOWN_LINES 2048
#define KNOWN_LINE_SIZE 208

/* Most switches and wakes repeat an earlier one but for the time, so their text is kept. */
struct known_line {
	uint64_t key[5];
	uint8_t head_length; /* up to the time; 0 if it is free */
	uint8_t tail_length;
	char text[KNOWN_LINE_SIZE];
};

struct event_style {
	struct known_line *known; /* KNOWN_LINES of them, zeroed at first */
	bool in_cycles;
	bool with_buffers; /* which matter only where events were lost */
};

void event_text_header(struct text *out, unsigned cpus);
void event_text_process(struct text *out, int32_t pid, const char *name);
/* Gives the place of its time. */
struct span event_text_line(struct text *out, const struct event_style *style,
			    const struct described_event *described);
void event_text_gap(struct text *out, const struct event_style *style, const struct gap *gap);
