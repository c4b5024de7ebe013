/*
 * Chrome's JSON trace, in which Chrome and systrace put ftrace text as one string. json-c would
 * hold the whole document in memory, so it is given only that string, a piece at a time.
 */
#include "formats/format.h"

#include <json-c/json.h>

#define KEY "\"systemTraceEvents\""
#define CHUNK_SIZE ((size_t)256 << 10)
#define RECOGNISED_SIZE 4096
#define BLANKS " \t\r\n"

static bool chrome_json_recognises(struct span head)
{
	span_take(&head, "\xef\xbb\xbf");
	head.start += strspn(head.start, BLANKS);
	size_t size = MIN(span_length(head), RECOGNISED_SIZE);
	if ((*head.start != '{' && *head.start != '[') || memchr(head.start, '\0', size))
		return false;
	struct json_tokener *tokener = json_tokener_new();
	json_object_put(json_tokener_parse_ex(tokener, head.start, (int)size));
	bool is_json = json_tokener_get_error(tokener) == json_tokener_continue ||
		       (json_tokener_get_error(tokener) == json_tokener_success &&
			json_tokener_get_parse_end(tokener) == size);
	json_tokener_free(tokener);
	return is_json;
}

struct key_search {
	int64_t depth;
	bool in_string;
	bool after_backslash;
	size_t matched; /* of the key, its colon and a quote, in the outermost object */
};

/* True at the quote that opens the key's value. */
static bool search_takes(struct key_search *search, char byte)
{
	static const char wanted[] = KEY ":\"";

	if (search->in_string) {
		search->in_string = search->after_backslash || byte != '"';
		search->after_backslash = !search->after_backslash && byte == '\\';
	} else if (is_blank(byte) || byte == '\n') {
		return false;
	} else {
		search->in_string = byte == '"';
		search->depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
	}
	search->matched =
		search->depth == 1 && byte == wanted[search->matched] ? search->matched + 1 : 0;
	return !wanted[search->matched];
}

/* Where the text starts, after its quote; or 0. */
static uint64_t find_text(struct source json)
{
	struct key_search search = { 0 };
	uint64_t found = 0;
	char first = 0;

	for (uint64_t offset = 0; !found && offset < json.size; offset += CHUNK_SIZE) {
		SCOPED(blob) chunk = source_load(&json, offset, CHUNK_SIZE);

		for (size_t i = 0; !found && i < chunk.size; i++)
			if (search_takes(&search, (char)chunk.bytes[i]))
				found = offset + i + 1;
	}
	/* Chrome writes an empty string where it could not trace the system. */
	source_read(&json, found, &first, 1);
	return first == '"' ? 0 : found;
}

static bool chrome_json_holds_trace(struct source json)
{
	return find_text(json) != 0;
}

/* How much of the chunk to decode: to the closing quote, or else its whole lines. */
static size_t piece_size(struct blob chunk, bool *is_last)
{
	size_t whole_lines = 0;
	size_t whole_escapes = 0;

	for (size_t at = 0; at < chunk.size;) {
		const uint8_t *next = chunk.bytes + at;

		whole_escapes = at;
		*is_last = *next == '"';
		if (*is_last)
			return at;
		at += *next != '\\' ? 1 : next[1] == 'u' ? strlen("\\u0000") : 2;
		if (*next == '\\' && next[1] == 'n')
			whole_lines = at;
	}
	return whole_lines || chunk.size < CHUNK_SIZE ? whole_lines : whole_escapes;
}

/* NULL if the piece is not sound. */
static struct json_object *decode(struct span piece)
{
	SCOPED(text) quoted = { 0 };

	text_add_char(&quoted, '"');
	text_add_span(&quoted, piece);
	text_add_char(&quoted, '"');
	return json_tokener_parse(text_string(&quoted));
}

static bool chrome_json_unwrap(struct input *input, struct source wrapped, struct error *err)
{
	uint64_t offset = find_text(wrapped);
	bool is_last = false;
	bool ok = true;

	if (!offset)
		return error_set(err, "is JSON with no ftrace text in systemTraceEvents, the only "
				      "part of a Chrome JSON trace that whylate reads");
	while (ok && !is_last) {
		SCOPED(blob) chunk = source_load(&wrapped, offset, CHUNK_SIZE);
		size_t size = piece_size(chunk, &is_last);
		struct json_object *string =
			size || is_last ? decode(span_at(chunk.bytes, size)) : NULL;

		if (!string) {
			error_set_first(&input->damage,
					"its systemTraceEvents is cut short or damaged");
			break;
		}
		ok = input_spool(input, json_object_get_string(string),
				 (size_t)json_object_get_string_len(string), err);
		json_object_put(string);
		offset += size;
	}
	return ok;
}

const struct format chrome_json_format = { .recognises = chrome_json_recognises,
					   .holds_trace = chrome_json_holds_trace,
					   .unwrap = chrome_json_unwrap };
