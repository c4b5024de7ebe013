/* Short ways to build the page's JSON with json-c. Each takes over the values that it is given. */
#pragma once

#include "base/text.h"

#include <json-c/json.h>

struct json_member {
	const char *key;    /* a literal */
	json_object *value; /* NULL leaves the member out */
};

/* Adds members to an object, and gives it. */
#define JSON_ADD(object, ...) \
	json_add_members(object, (struct json_member[]){ __VA_ARGS__, { NULL } })
#define JSON_OBJECT(...) JSON_ADD(json_object_new_object(), __VA_ARGS__)
#define JSON_NUMBERS(...) \
	json_numbers((int64_t[]){ __VA_ARGS__ }, COUNT_OF(((int64_t[]){ __VA_ARGS__ })))

json_object *json_add_members(json_object *object, const struct json_member *members);
json_object *json_numbers(const int64_t *numbers, size_t count);
/* An array of so many arrays of `width` numbers. Nothing can be added to it. */
json_object *json_rows(const int64_t *numbers, size_t count, size_t width);
/* A name or a sentence, with control bytes escaped as on a terminal. */
json_object *json_words(const char *words);
/* The same for a text, which it clears. */
json_object *json_take_words(struct text *words);
/* An object with "start" and "end", which count from the origin. */
json_object *json_stretch(int64_t origin_ns, int64_t start_ns, int64_t end_ns);
/* Writes the value, or null, and frees it. */
void json_finish(struct text *out, json_object *value);

static inline json_object *json_int(int64_t number)
{
	return json_object_new_int64(number);
}
