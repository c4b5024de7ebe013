#include "formats/text/wording.h"

#include "event/task_state.h"
#include "formats/text/words.h"

#define BACKTRACK_LIMIT 1024 /* bounds the work on a hostile line */

static const struct {
	const char *name;
	enum capture capture;
	enum role role;
} placeholders[] = {
	{ "tid", CAPTURE_INT, ROLE_TID },
	{ "name", CAPTURE_TEXT, ROLE_NAME },
	{ "prio", CAPTURE_INT, ROLE_PRIO },
	{ "cpu", CAPTURE_INT, ROLE_CPU },
	{ "old_tid", CAPTURE_INT, ROLE_OLD_TID },
	{ "old_name", CAPTURE_TEXT, ROLE_OLD_NAME },
	{ "old_prio", CAPTURE_INT, ROLE_OLD_PRIO },
	{ "state", CAPTURE_STATE, ROLE_STATE },
	{ "success", CAPTURE_INT, ROLE_SUCCESS },
	{ "number", CAPTURE_INT, ROLE_NUMBER },
	{ "hex_number", CAPTURE_HEX, ROLE_NUMBER },
	{ "duration", CAPTURE_INT, ROLE_DURATION },
	{ "pid", CAPTURE_INT, ROLE_PID },
	{ "int", CAPTURE_INT, ROLE_NONE },
	{ "text", CAPTURE_TEXT, ROLE_NONE },
	{ "hex_since", CAPTURE_HEX, ROLE_SINCE },
	{ "hex_duration", CAPTURE_HEX, ROLE_DURATION },
	{ "since", CAPTURE_INT, ROLE_SINCE },
	{ "code", CAPTURE_INT, ROLE_CODE },
	{ "hex_code", CAPTURE_HEX, ROLE_CODE },
	{ "flags", CAPTURE_FLAGS, ROLE_CODE },
	{ "device", CAPTURE_INT, ROLE_DEVICE },
	{ "hex_device", CAPTURE_HEX, ROLE_DEVICE },
	{ "major", CAPTURE_INT, ROLE_MAJOR },
	{ "hex_major", CAPTURE_HEX, ROLE_MAJOR },
};

static void compile(struct span text, struct wording *wording)
{
	bool closed = span_ends(text, "$");

	*wording = (struct wording){ 0 };
	text.end -= closed;
	for (struct wording_step *step = wording->steps;; step++) {
		struct span literal = span_split(&text, '{');
		struct span name = span_split(&text, '}');

		step->length = (uint8_t)span_length(literal);
		memcpy(step->literal, literal.start, step->length);
		memset(step->masks, 0xff, MIN(step->length, sizeof(step->masks)));
		step->capture = closed ? CAPTURE_END : CAPTURE_WORD_END;
		if (span_is_empty(name))
			return;
		for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
			if (span_equals(name, placeholders[i].name)) {
				step->capture = (uint8_t)placeholders[i].capture;
				step->role = (uint8_t)placeholders[i].role;
			}
		}
		if (step->capture == CAPTURE_TEXT && span_is_empty(text))
			step->capture = CAPTURE_REST;
		wording->roles |= ROLE_BIT(step->role);
	}
}

size_t wordings_of(const struct catalog_entry *entry, struct wording wordings[WORDING_LIMIT])
{
	size_t count = 0;

	for (; count < WORDING_LIMIT && entry->wordings[count]; count++) {
		compile(span_of(entry->wordings[count]), &wordings[count]);
		wordings[count].flag_words = entry->flag_words;
	}
	return count;
}

static inline bool literal_at(const struct wording_step *step, const char *at, const char *end)
{
	uint64_t differs =
		((load_u64(at, false) ^ load_u64(step->literal, false)) & step->masks[0]) |
		((load_u64(at + 8, false) ^ load_u64(step->literal + 8, false)) & step->masks[1]);

	return !differs && step->length <= end - at &&
	       (step->length <= sizeof(step->masks) ||
		memcmp(at, step->literal, step->length) == 0);
}

static bool take_state(struct span *text, int64_t *state)
{
	struct span word = { text->start, text->start };
	uint64_t raw;

	if (span_take_number(text, &raw)) {
		*state = task_state_of_number(raw);
		return true;
	}
	while (word.end < text->end && *word.end != ' ' && *word.end != ')')
		word.end++;
	text->start = word.end;
	*state = task_state_of_letters(word);
	return *state >= 0;
}

/* "READ|WRITE", or nothing. A word that the list lacks counts as 0. */
NOINLINE static int64_t take_flags(struct span *text, const char *flag_words)
{
	int64_t flags = 0;

	do {
		struct span word = span_take_word(text);
		int64_t value;

		for (struct span rest = span_of(flag_words); !span_is_empty(rest);) {
			struct span pair = span_split(&rest, ' ');

			if (span_same(span_split(&pair, '='), word) && span_take_int(&pair, &value))
				flags |= value;
		}
	} while (span_take(text, "|"));
	return flags;
}

/* Text that was captured, and can be made longer if what follows it does not match. */
struct choice {
	const struct wording_step *step;
	struct span text;
};

static inline bool take_value(const struct wording_step *step, struct span *text, int64_t *value)
{
	if (step->capture == CAPTURE_INT)
		return take_short_int(text, value);
	if (step->capture == CAPTURE_HEX)
		return span_take_hex(text, (uint64_t *)value);
	if (span_length(*text) > 1 && (*text->start == 'R' || *text->start == 'S') &&
	    text->start[1] == ' ') {
		*value = *text->start++ == 'S' ? STATE_SLEEPING : 0;
		return true;
	}
	return take_state(text, value);
}

/* Makes the latest choice that can be longer end at the next place that could follow it. */
static size_t backtrack(struct choice *choices, size_t count, const char *end)
{
	for (; count; count--) {
		struct choice *last = &choices[count - 1];

		if (last->text.end < end &&
		    (last->text.end =
			     find_nearby(last->text.end + 1, end, last->step[1].literal[0])))
			break;
	}
	return count;
}

bool wording_match(const struct wording *wording, struct span text, struct name_cache *cache,
		   struct role_values *values)
{
	const struct wording_step *step = wording->steps;
	struct choice choices[WORDING_STEP_LIMIT];
	int tries_left = BACKTRACK_LIMIT;
	size_t count = 0;

	for (;; step++) {
		bool matches = literal_at(step, text.start, text.end);

		if (matches) {
			text.start += step->length;
			if (step->capture == CAPTURE_TEXT || step->capture == CAPTURE_REST) {
				const char *end = step->capture == CAPTURE_REST ?
							  text.end :
							  find_nearby(text.start, text.end,
								      step[1].literal[0]);

				matches = end != NULL;
				choices[count] = (struct choice){ step, { text.start, end } };
				count += matches;
				text.start = end;
			} else if (UNLIKELY(step->capture == CAPTURE_FLAGS)) {
				values->of[step->role] = take_flags(&text, wording->flag_words);
			} else if (step->capture != CAPTURE_END &&
				   step->capture != CAPTURE_WORD_END) {
				matches = take_value(step, &text, &values->of[step->role]);
			} else if (span_is_empty(text) ||
				   (step->capture == CAPTURE_WORD_END && *text.start == ' ')) {
				break;
			} else {
				matches = false;
			}
		}
		if (UNLIKELY(!matches)) {
			if (!tries_left-- || !(count = backtrack(choices, count, text.end)))
				return false;
			step = choices[count - 1].step;
			text.start = choices[count - 1].text.end;
		}
	}
	values->present = wording->roles;
	for (size_t i = 0; i < count; i++)
		if (choices[i].step->role)
			values->of[choices[i].step->role] =
				name_cache_padded(cache, choices[i].text);
	return true;
}
