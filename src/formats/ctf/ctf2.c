/* CTF 2's metadata: a sequence of JSON fragments. */
#include "formats/ctf/schema.h"

#include <json-c/json.h>

#define RECORD_SEPARATOR '\x1e'

struct ctf2 {
	struct schema *schema;
	struct error *err;
	bool failed;
};

static json_object *get(json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

static const char *text_of(json_object *object, const char *key, const char *otherwise)
{
	json_object *value = get(object, key);

	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) :
							      otherwise;
}

static const char *kept_text(struct ctf2 *ctf2, json_object *object, const char *key)
{
	return schema_string(ctf2->schema, span_of(text_of(object, key, "")));
}

/* Its 64 bits, whether it is signed or not. */
static int64_t bits_of(json_object *value)
{
	int64_t number = json_object_get_int64(value);

	return number < 0 ? number : (int64_t)json_object_get_uint64(value);
}

static size_t length_of(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static struct type *refuse(struct ctf2 *ctf2, const char *what, const char *name)
{
	if (!ctf2->failed)
		error_set(ctf2->err, "it uses the %s '%.100s', which whylate does not read", what,
			  name);
	ctf2->failed = true;
	return schema_type(ctf2->schema, TYPE_STRUCT);
}

static const struct mapping *add_ranges(struct ctf2 *ctf2, const char *label, json_object *ranges,
					const struct mapping *list)
{
	for (size_t i = 0; i < length_of(ranges); i++) {
		json_object *range = json_object_array_get_idx(ranges, i);

		if (length_of(range) == 2)
			list = schema_mapping(ctf2->schema, label,
					      bits_of(json_object_array_get_idx(range, 0)),
					      bits_of(json_object_array_get_idx(range, 1)), list);
	}
	return list;
}

/* As CTF 1.8 would write it. */
static const char *location_of(struct ctf2 *ctf2, json_object *location)
{
	static const char *const origins[][2] = {
		{ "packet-header", "trace.packet.header" },
		{ "packet-context", "stream.packet.context" },
		{ "event-record-header", "stream.event.header" },
		{ "event-record-common-context", "stream.event.context" },
		{ "event-record-specific-context", "event.context" },
		{ "event-record-payload", "event.fields" },
	};
	json_object *path = get(location, "path");
	SCOPED(text) dotted = { 0 };

	for (size_t i = 0; i < COUNT_OF(origins); i++)
		if (strcmp(text_of(location, "origin", ""), origins[i][0]) == 0)
			text_add(&dotted, origins[i][1]);
	for (size_t i = 0; i < length_of(path); i++) {
		const char *name = json_object_get_string(json_object_array_get_idx(path, i));

		text_printf(&dotted, "%s%s", dotted.count ? "." : "", name ? name : "^");
	}
	return schema_string(ctf2->schema, text_span(&dotted));
}

static enum use use_of(json_object *roles)
{
	static const char *const names[] = {
		[USE_MAGIC] = "packet-magic-number",
		[USE_STREAM_CLASS] = "data-stream-class-id",
		[USE_STREAM_ID] = "data-stream-id",
		[USE_CLOCK] = "default-clock-timestamp",
		[USE_END_CLOCK] = "packet-end-default-clock-timestamp",
		[USE_CONTENT_BITS] = "packet-content-length",
		[USE_PACKET_BITS] = "packet-total-length",
		[USE_DISCARDED] = "discarded-event-record-counter-snapshot",
		[USE_SEQUENCE] = "packet-sequence-number",
		[USE_EVENT_CLASS] = "event-record-class-id",
	};
	const char *role = length_of(roles) ?
				   json_object_get_string(json_object_array_get_idx(roles, 0)) :
				   NULL;

	for (size_t use = 0; role && use < COUNT_OF(names); use++)
		if (names[use] && strcmp(role, names[use]) == 0)
			return (enum use)use;
	return USE_NONE;
}

static void raise_alignment(struct ctf2 *ctf2, struct type *type, json_object *given)
{
	if (given && !is_valid_alignment(bits_of(given)))
		refuse(ctf2, "alignment", json_object_get_string(given));
	else if (given)
		type->alignment = MAX(type->alignment, (unsigned)bits_of(given));
}

static struct type *read_number(struct ctf2 *ctf2, json_object *json, struct span kind)
{
	bool variable = span_starts(kind, "variable");
	struct type *type =
		schema_type(ctf2->schema, variable			  ? TYPE_VARINT :
					  span_ends(kind, "point-number") ? TYPE_REAL :
									    TYPE_INTEGER);
	bool big = strcmp(text_of(json, "byte-order", ""), "big-endian") == 0;
	const char *usual_bit_order = big ? "last-to-first" : "first-to-last";
	json_object *mappings = get(json, "mappings");

	if (strcmp(text_of(json, "bit-order", usual_bit_order), usual_bit_order) != 0)
		return refuse(ctf2, "bit order", text_of(json, "bit-order", ""));
	type->bits = variable ? 64 : (unsigned)MIN((uint64_t)bits_of(get(json, "length")), 1024);
	if (!type->bits)
		return refuse(ctf2, "length", "0");
	type->order = big ? ORDER_BIG : ORDER_LITTLE;
	type->is_signed = span_ends(kind, "-signed-integer");
	type->is_hex = bits_of(get(json, "preferred-display-base")) == 16;
	type->use = use_of(get(json, "roles"));
	raise_alignment(ctf2, type, get(json, "alignment"));
	if (json_object_is_type(mappings, json_type_object)) {
		json_object_object_foreach(mappings, label, ranges) type->mappings = add_ranges(
			ctf2, schema_string(ctf2->schema, span_of(label)), ranges, type->mappings);
	}
	return type;
}

static const struct type *read_type(struct ctf2 *ctf2, json_object *json);

static struct type *read_array(struct ctf2 *ctf2, json_object *json, struct span kind)
{
	json_object *location = get(json, "length-field-location");
	const struct type *element;

	if (span_ends(kind, "array")) {
		element = read_type(ctf2, get(json, "element-field-class"));
	} else {
		struct type *byte = schema_type(ctf2->schema, TYPE_INTEGER);

		byte->bits = byte->alignment = 8;
		byte->is_character = span_ends(kind, "string");
		element = byte;
	}
	struct type *array =
		schema_array(ctf2->schema, element, (uint64_t)bits_of(get(json, "length")),
			     location ? location_of(ctf2, location) : NULL);
	raise_alignment(ctf2, array, get(json, "minimum-alignment"));
	return array;
}

static void read_member(struct ctf2 *ctf2, struct type *parent, const struct member ***end,
			json_object *json)
{
	struct member *member = schema_add_member(ctf2->schema, end, kept_text(ctf2, json, "name"),
						  read_type(ctf2, get(json, "field-class")));

	member->chosen_by = add_ranges(ctf2, "", get(json, "selector-field-ranges"), NULL);
	if (parent->is_optional && !member->chosen_by) /* by a boolean */
		member->chosen_by = schema_mapping(ctf2->schema, "", 1, -1, NULL);
	if (parent->kind == TYPE_STRUCT)
		parent->alignment = MAX(parent->alignment, member->type->alignment);
}

static struct type *read_compound(struct ctf2 *ctf2, json_object *json, struct span kind)
{
	bool is_struct = span_equals(kind, "structure");
	struct type *type = schema_type(ctf2->schema, is_struct ? TYPE_STRUCT : TYPE_VARIANT);
	json_object *members = get(json, is_struct ? "member-classes" : "options");
	const struct member **end = &type->members;

	type->is_optional = span_equals(kind, "optional");
	if (!is_struct)
		type->reference = location_of(ctf2, get(json, "selector-field-location"));
	if (type->is_optional)
		read_member(ctf2, type, &end, json);
	for (size_t i = 0; i < length_of(members); i++)
		read_member(ctf2, type, &end, json_object_array_get_idx(members, i));
	raise_alignment(ctf2, type, get(json, "minimum-alignment"));
	return type;
}

static const struct type *read_type(struct ctf2 *ctf2, json_object *json)
{
	struct span kind = span_of(text_of(json, "type", ""));

	if (json_object_is_type(json, json_type_string))
		return schema_named_type(ctf2->schema, json_object_get_string(json)) ?:
			       refuse(ctf2, "undefined alias", json_object_get_string(json));
	if (strcmp(text_of(json, "encoding", "utf-8"), "utf-8") != 0)
		return refuse(ctf2, "string encoding", text_of(json, "encoding", ""));
	if (span_starts(kind, "fixed-length-") || span_starts(kind, "variable-length-"))
		return read_number(ctf2, json, kind);
	if (span_starts(kind, "static-length-") || span_starts(kind, "dynamic-length-"))
		return read_array(ctf2, json, kind);
	if (span_equals(kind, "null-terminated-string"))
		return schema_type(ctf2->schema, TYPE_STRING);
	if (span_equals(kind, "structure") || span_equals(kind, "variant") ||
	    span_equals(kind, "optional"))
		return read_compound(ctf2, json, kind);
	return refuse(ctf2, "field class", kind.start);
}

static const struct type *read_scope(struct ctf2 *ctf2, json_object *fragment, const char *key)
{
	return get(fragment, key) ? read_type(ctf2, get(fragment, key)) : NULL;
}

static void read_preamble(struct ctf2 *ctf2, json_object *fragment)
{
	json_object *extensions = get(fragment, "extensions");

	if (bits_of(get(fragment, "version")) != 2)
		refuse(ctf2, "CTF version", json_object_to_json_string(get(fragment, "version")));
	if (json_object_is_type(extensions, json_type_object) &&
	    json_object_object_length(extensions))
		refuse(ctf2, "extension", json_object_to_json_string(extensions));
	if (get(fragment, "uuid"))
		ctf2->schema->uuid = schema_string(
			ctf2->schema, span_of(json_object_to_json_string(get(fragment, "uuid"))));
}

static void read_trace_class(struct ctf2 *ctf2, json_object *fragment)
{
	json_object *environment = get(fragment, "environment");

	ctf2->schema->packet_header = read_scope(ctf2, fragment, "packet-header-field-class");
	if (!json_object_is_type(environment, json_type_object))
		return;
	json_object_object_foreach(environment, key, value)
		detail_add_text(&ctf2->schema->environment, SCOPE_PAYLOAD, span_of(key),
				span_of(value ? json_object_get_string(value) : ""));
}

static void read_fragment(struct ctf2 *ctf2, json_object *fragment)
{
	struct span kind = span_of(text_of(fragment, "type", ""));
	uint64_t id = (uint64_t)bits_of(get(fragment, "id"));
	struct schema *schema = ctf2->schema;

	if (span_equals(kind, "preamble")) {
		read_preamble(ctf2, fragment);
	} else if (span_equals(kind, "trace-class")) {
		read_trace_class(ctf2, fragment);
	} else if (span_equals(kind, "field-class-alias")) {
		struct member alias = { kept_text(ctf2, fragment, "name"),
					read_type(ctf2, get(fragment, "field-class")) };

		ARRAY_PUSH(&schema->named_types, alias);
	} else if (span_equals(kind, "clock-class")) {
		json_object *offset = get(fragment, "offset-from-origin");

		ARRAY_PUSH(&schema->clocks,
			   (struct clock_class){ kept_text(ctf2, fragment, "id"),
						 (uint64_t)bits_of(get(fragment, "frequency")),
						 bits_of(get(offset, "seconds")),
						 bits_of(get(offset, "cycles")) });
	} else if (span_equals(kind, "data-stream-class")) {
		ARRAY_PUSH(&schema->streams,
			   (struct stream_class){
				   id, kept_text(ctf2, fragment, "default-clock-class-id"),
				   read_scope(ctf2, fragment, "packet-context-field-class"),
				   read_scope(ctf2, fragment, "event-record-header-field-class"),
				   read_scope(ctf2, fragment,
					      "event-record-common-context-field-class") });
	} else if (span_equals(kind, "event-record-class")) {
		ARRAY_PUSH(&schema->events,
			   (struct event_class){
				   kept_text(ctf2, fragment, "name"), id,
				   (uint64_t)bits_of(get(fragment, "data-stream-class-id")),
				   read_scope(ctf2, fragment, "specific-context-field-class"),
				   read_scope(ctf2, fragment, "payload-field-class") });
	} else {
		refuse(ctf2, "fragment", kind.start);
	}
}

bool ctf2_parse(struct schema *schema, struct span text, struct error *err)
{
	json_tokener *tokener = json_tokener_new_ex(3 * TYPE_DEPTH_LIMIT);
	struct ctf2 ctf2 = { schema, err };

	schema->version = 2;
	span_split(&text, RECORD_SEPARATOR);
	for (unsigned number = 1; !span_is_empty(text) && !ctf2.failed; number++) {
		struct span part = span_split(&text, RECORD_SEPARATOR);
		json_object *fragment =
			json_tokener_parse_ex(tokener, part.start, (int)span_length(part));

		if (fragment)
			read_fragment(&ctf2, fragment);
		else
			ctf2.failed = !error_set(err, "its fragment %u is cut short or is not JSON",
						 number);
		json_object_put(fragment);
		json_tokener_reset(tokener);
	}
	json_tokener_free(tokener);
	return !ctf2.failed;
}
