#include "formats/ctf/tsdl.h"

#define NAMED_TYPE_LIMIT 16384

enum byte_order tsdl_byte_order(struct span word)
{
	if (span_equals(word, "le"))
		return ORDER_LITTLE;
	return span_equals(word, "be") || span_equals(word, "network") ? ORDER_BIG : ORDER_OF_TRACE;
}

static void name_type(struct tsdl *tsdl, const char *name, const struct type *type)
{
	if (tsdl->schema->named_types.count == NAMED_TYPE_LIMIT)
		tsdl_fail(tsdl, "it names too many types");
	else
		ARRAY_PUSH(&tsdl->schema->named_types, (struct member){ name, type });
}

static const struct type *find_type(struct tsdl *tsdl, const char *name)
{
	const struct type *type = schema_named_type(tsdl->schema, name);

	if (!type)
		tsdl_fail(tsdl, "it uses a type that it does not define");
	return type ?: schema_type(tsdl->schema, TYPE_STRUCT);
}

static struct type *copy_type(struct tsdl *tsdl, const struct type *type)
{
	return memcpy(schema_alloc(tsdl->schema, sizeof(*type)), type, sizeof(*type));
}

static unsigned checked_alignment(struct tsdl *tsdl, int64_t bits)
{
	if (is_valid_alignment(bits))
		return (unsigned)bits;
	tsdl_fail(tsdl, "it has a bad alignment");
	return 1;
}

static void take_attribute(struct tsdl *tsdl, struct type *type, bool *aligned)
{
	struct span key = tsdl_take(tsdl, TOKEN_WORD).text;
	struct token value = tsdl_take_value(tsdl);

	if (span_equals(key, "size") || span_equals(key, "exp_dig") ||
	    span_equals(key, "mant_dig")) {
		type->bits += (unsigned)MIN((uint64_t)value.number, 1024);
	} else if (span_equals(key, "align")) {
		type->alignment = checked_alignment(tsdl, value.number);
		*aligned = true;
	} else if (span_equals(key, "signed")) {
		type->is_signed = value.number || span_equals(value.text, "true") ||
				  span_equals(value.text, "TRUE");
	} else if (span_equals(key, "byte_order")) {
		type->order = tsdl_byte_order(value.text);
	} else if (span_equals(key, "encoding")) {
		type->is_character = !span_equals(value.text, "none");
	} else if (span_equals(key, "base")) {
		type->is_hex = value.number == 16 || span_starts(value.text, "hex") ||
			       span_equals(value.text, "x") || span_equals(value.text, "X") ||
			       span_equals(value.text, "p");
	} else if (span_equals(key, "map") && span_take(&value.text, "clock.")) {
		type->clock = schema_string(tsdl->schema, span_split(&value.text, '.'));
	}
}

static const struct type *take_basic(struct tsdl *tsdl, enum type_kind kind)
{
	struct type *type = schema_type(tsdl->schema, kind);
	bool aligned = kind == TYPE_STRING;

	if (tsdl_accept(tsdl, "{"))
		while (tsdl_in_block(tsdl))
			take_attribute(tsdl, type, &aligned);
	if (!aligned)
		type->alignment = type->bits % 8 ? 1 : 8;
	if (kind != TYPE_STRING && !type->bits)
		tsdl_fail(tsdl, "it has a number with no size");
	return type;
}

/* One underscore in front only keeps a name from being a keyword. */
static const char *take_path(struct tsdl *tsdl)
{
	struct span path = tsdl_take(tsdl, TOKEN_WORD).text;
	char *plain = schema_alloc(tsdl->schema, span_length(path) + 1);
	char *to = plain;

	for (const char *at = path.start; at < path.end; at++)
		if (*at != '_' || (at != path.start && at[-1] != '.'))
			*to++ = *at;
	return plain;
}

/* "[4][length]" after a name. */
static const struct type *take_dimensions(struct tsdl *tsdl, const struct type *element,
					  unsigned depth)
{
	const char *reference = NULL;
	uint64_t length = 0;

	if (depth == TYPE_DEPTH_LIMIT || !tsdl_accept(tsdl, "["))
		return element;
	if (tsdl->token.kind == TOKEN_NUMBER)
		length = (uint64_t)tsdl_take(tsdl, TOKEN_NUMBER).number;
	else
		reference = take_path(tsdl);
	tsdl_expect(tsdl, "]");
	return schema_array(tsdl->schema, take_dimensions(tsdl, element, depth + 1), length,
			    reference);
}

static void take_members(struct tsdl *tsdl, struct type *parent)
{
	const struct member **end = &parent->members;
	size_t outer_names = tsdl->schema->named_types.count;

	while (tsdl_in_block(tsdl)) {
		if (tsdl_take_alias(tsdl))
			continue;
		const struct type *base = tsdl_take_type(tsdl, true);
		while (tsdl->token.kind == TOKEN_WORD) {
			const char *name = take_path(tsdl);

			schema_add_member(tsdl->schema, &end, name, take_dimensions(tsdl, base, 0));
			if (parent->kind == TYPE_STRUCT)
				parent->alignment = MAX(parent->alignment, base->alignment);
			if (!tsdl_accept(tsdl, ","))
				break;
		}
		tsdl_expect(tsdl, ";");
	}
	tsdl->schema->named_types.count = outer_names;
}

/* "struct name", or NULL if no name follows the keyword. */
static const char *take_tag(struct tsdl *tsdl, const char *keyword)
{
	SCOPED(text) name = { 0 };

	if (tsdl->token.kind != TOKEN_WORD)
		return NULL;
	text_printf(&name, "%s %.*s", keyword, SPAN_ARGS(tsdl->token.text));
	tsdl_advance(tsdl);
	return schema_string(tsdl->schema, text_span(&name));
}

static const struct type *take_compound(struct tsdl *tsdl, enum type_kind kind)
{
	const char *name = take_tag(tsdl, kind == TYPE_STRUCT ? "struct" : "variant");
	const char *reference = NULL;

	if (tsdl_accept(tsdl, "<")) {
		reference = take_path(tsdl);
		tsdl_expect(tsdl, ">");
	}
	bool defines = tsdl_accept(tsdl, "{");
	struct type *type = defines ? schema_type(tsdl->schema, kind) :
				      copy_type(tsdl, find_type(tsdl, name ? name : ""));
	if (defines)
		take_members(tsdl, type);
	type->reference = reference ? reference : type->reference;
	if (kind == TYPE_STRUCT && span_starts(span_trimmed(tsdl->rest), "(") &&
	    tsdl_accept(tsdl, "align")) {
		tsdl_expect(tsdl, "(");
		unsigned alignment = checked_alignment(tsdl, tsdl_take(tsdl, TOKEN_NUMBER).number);
		type->alignment = MAX(type->alignment, alignment);
		tsdl_expect(tsdl, ")");
	}
	if (defines && name)
		name_type(tsdl, name, type);
	return type;
}

static const struct type *take_enum(struct tsdl *tsdl)
{
	const char *name = take_tag(tsdl, "enum");
	struct type *type;
	uint64_t next = 0;

	if (tsdl_accept(tsdl, ":"))
		type = copy_type(tsdl, tsdl_take_type(tsdl, false));
	else if (name && !span_equals(tsdl->token.text, "{"))
		return find_type(tsdl, name);
	else
		type = copy_type(tsdl, find_type(tsdl, "int"));
	tsdl_expect(tsdl, "{");
	while (tsdl_in_block(tsdl)) {
		struct span label =
			tsdl_take(tsdl,
				  tsdl->token.kind == TOKEN_STRING ? TOKEN_STRING : TOKEN_WORD)
				.text;
		int64_t low = tsdl_accept(tsdl, "=") ? tsdl_take(tsdl, TOKEN_NUMBER).number :
						       (int64_t)next;
		int64_t high =
			tsdl_accept(tsdl, "...") ? tsdl_take(tsdl, TOKEN_NUMBER).number : low;

		type->mappings = schema_mapping(tsdl->schema, schema_string(tsdl->schema, label),
						low, high, type->mappings);
		next = (uint64_t)high + 1;
		tsdl_accept(tsdl, ",");
	}
	if (name)
		name_type(tsdl, name, type);
	return type;
}

/* Words such as "unsigned long". Before a declarator, the last word is not one of them. */
static const char *take_words(struct tsdl *tsdl, bool before_declarator)
{
	SCOPED(text) words = { 0 };

	while (tsdl->token.kind == TOKEN_WORD || span_equals(tsdl->token.text, "*")) {
		struct tsdl ahead = *tsdl;

		tsdl_advance(&ahead);
		if (before_declarator && ahead.token.kind != TOKEN_WORD &&
		    !span_equals(ahead.token.text, "*"))
			break;
		if (!span_equals(tsdl->token.text, "const"))
			text_printf(&words, "%s%.*s", words.count ? " " : "",
				    SPAN_ARGS(tsdl->token.text));
		*tsdl = ahead;
	}
	return schema_string(tsdl->schema, text_span(&words));
}

const struct type *tsdl_take_type(struct tsdl *tsdl, bool before_declarator)
{
	const struct type *type;

	if (++tsdl->depth > TYPE_DEPTH_LIMIT)
		tsdl_fail(tsdl, "its types are nested too deeply");
	tsdl_accept(tsdl, "const");
	if (tsdl_accept(tsdl, "integer"))
		type = take_basic(tsdl, TYPE_INTEGER);
	else if (tsdl_accept(tsdl, "floating_point"))
		type = take_basic(tsdl, TYPE_REAL);
	else if (tsdl_accept(tsdl, "string"))
		type = take_basic(tsdl, TYPE_STRING);
	else if (tsdl_accept(tsdl, "struct"))
		type = take_compound(tsdl, TYPE_STRUCT);
	else if (tsdl_accept(tsdl, "variant"))
		type = take_compound(tsdl, TYPE_VARIANT);
	else if (tsdl_accept(tsdl, "enum"))
		type = take_enum(tsdl);
	else
		type = find_type(tsdl, take_words(tsdl, before_declarator));
	tsdl->depth--;
	return type;
}

bool tsdl_take_alias(struct tsdl *tsdl)
{
	const struct type *type;
	const char *name;

	if (tsdl_accept(tsdl, "typealias")) {
		type = take_dimensions(tsdl, tsdl_take_type(tsdl, false), 0);
		tsdl_expect(tsdl, ":=");
		name = take_words(tsdl, false);
	} else if (tsdl_accept(tsdl, "typedef")) {
		type = tsdl_take_type(tsdl, true);
		name = schema_string(tsdl->schema, tsdl_take(tsdl, TOKEN_WORD).text);
		type = take_dimensions(tsdl, type, 0);
	} else {
		return false;
	}
	name_type(tsdl, name, type);
	tsdl_expect(tsdl, ";");
	return true;
}
