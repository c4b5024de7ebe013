#include "chart/json_values.h"

#include "output/escape.h"

json_object *json_add_members(json_object *object, const struct json_member *members)
{
	for (; members->key; members++)
		if (members->value)
			json_object_object_add_ex(object, members->key, members->value,
						  JSON_C_OBJECT_KEY_IS_CONSTANT);
	return object;
}

json_object *json_numbers(const int64_t *numbers, size_t count)
{
	json_object *array = json_object_new_array_ext((int)count);

	for (size_t i = 0; i < count; i++)
		json_object_array_add(array, json_int(numbers[i]));
	return array;
}

/* An object for each number would take ten times as long. */
json_object *json_rows(const int64_t *numbers, size_t count, size_t width)
{
	json_object *array = json_object_new_array_ext(1);
	struct text text = { 0 };

	text_add(&text, count ? "[[" : "[");
	for (size_t row = 0; row < count; row++) {
		for (size_t column = 0; column < width; column++) {
			text_add_int(&text, *numbers++);
			text_add_char(&text, column + 1 < width ? ',' : ']');
		}
		text_add(&text, row + 1 < count ? ",[" : "");
	}
	text_add_char(&text, ']');
	text_string(&text);
	json_object_set_serializer(array, json_object_userdata_to_json_string, text.items,
				   json_object_free_userdata);
	return array;
}

json_object *json_words(const char *words)
{
	SCOPED(text) shown = { 0 };

	escape_for_terminal(&shown, words ? words : "");
	return json_object_new_string(text_string(&shown));
}

json_object *json_take_words(struct text *words)
{
	json_object *string = json_words(text_string(words));

	text_clear(words);
	return string;
}

json_object *json_stretch(int64_t origin_ns, int64_t start_ns, int64_t end_ns)
{
	return JSON_OBJECT({ "start", json_int(start_ns - origin_ns) },
			   { "end", json_int(end_ns - origin_ns) });
}

void json_finish(struct text *out, json_object *value)
{
	text_add(out, json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(value);
}
