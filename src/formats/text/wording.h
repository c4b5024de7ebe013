/* Matches text against the wordings that trackers declare for their events. */
#pragma once

#include "event/catalog.h"

#define WORDING_STEP_LIMIT 10

enum capture {
	CAPTURE_END,	  /* nothing may follow */
	CAPTURE_WORD_END, /* more fields may follow, as some vendors add their own */
	CAPTURE_INT,
	CAPTURE_HEX,
	CAPTURE_STATE,
	CAPTURE_FLAGS,
	CAPTURE_TEXT, /* as little as lets the rest match */
	CAPTURE_REST,
};

/* Fixed text, then a value. */
struct wording_step {
	char literal[37];
	uint8_t length;
	uint8_t capture;
	uint8_t role;
	uint64_t masks[2]; /* cover the start of the literal */
};

struct wording {
	struct wording_step steps[WORDING_STEP_LIMIT];
	uint32_t roles;
	const char *flag_words;
};

/* Compiles the wordings of the event, and gives their number. */
size_t wordings_of(const struct catalog_entry *entry, struct wording wordings[WORDING_LIMIT]);

/* SOURCE_PADDING bytes must be readable after the text. */
bool wording_match(const struct wording *wording, struct span text, struct name_cache *cache,
		   struct role_values *values);
