#include "formats/ctf/tsdl.h"

void tsdl_fail(struct tsdl *tsdl, const char *complaint)
{
	unsigned line = 1;

	if (tsdl->failed)
		return;
	for (const char *at = tsdl->whole.start; at < tsdl->token.text.start; at++)
		line += *at == '\n';
	error_set(tsdl->err, "%s at line %u, near '%.*s'", complaint, line,
		  SPAN_ARGS(span_head(tsdl->token.text, 40)));
	tsdl->failed = true;
	tsdl->rest.start = tsdl->rest.end;
	tsdl_advance(tsdl);
}

static void skip_space(struct span *rest)
{
	while (!span_is_empty(*rest)) {
		if (span_take(rest, "/*")) {
			if (!span_skip_past(rest, "*/"))
				rest->start = rest->end;
		} else if (span_take(rest, "//")) {
			span_split(rest, '\n');
		} else if ((unsigned char)*rest->start <= ' ') {
			rest->start++;
		} else {
			return;
		}
	}
}

/* The text is followed by a NUL. */
static void take_number(struct tsdl *tsdl)
{
	bool negative = span_take(&tsdl->rest, "-");
	char *end;
	uint64_t magnitude = strtoull(tsdl->rest.start, &end, 0);

	tsdl->token.kind = TOKEN_NUMBER;
	tsdl->token.number = (int64_t)(negative ? -magnitude : magnitude);
	tsdl->rest.start = end;
	span_take_word(&tsdl->rest); /* a suffix such as ULL */
}

static void take_string(struct tsdl *tsdl)
{
	struct span *rest = &tsdl->rest;

	tsdl->token.kind = TOKEN_STRING;
	tsdl->token.text.start = ++rest->start;
	while (!span_is_empty(*rest) && *rest->start != '"')
		rest->start += *rest->start == '\\' && span_length(*rest) > 1 ? 2 : 1;
	tsdl->token.text.end = rest->start;
	span_take(rest, "\"");
}

void tsdl_advance(struct tsdl *tsdl)
{
	struct span *rest = &tsdl->rest;

	skip_space(rest);
	tsdl->token = (struct token){ .text.start = rest->start };
	if (span_is_empty(*rest)) {
		tsdl->token.kind = TOKEN_END;
	} else if (*rest->start == '"') {
		take_string(tsdl);
		return;
	} else if (is_digit(rest->start[*rest->start == '-' || *rest->start == '+'])) {
		take_number(tsdl);
	} else if (is_word(*rest->start)) {
		tsdl->token.kind = TOKEN_WORD;
		do
			span_take_word(rest);
		while (!span_starts(*rest, "..") && span_take(rest, "."));
	} else {
		tsdl->token.kind = TOKEN_MARK;
		if (!span_take(rest, ":=") && !span_take(rest, "..."))
			rest->start++;
	}
	tsdl->token.text.end = rest->start;
}

bool tsdl_accept(struct tsdl *tsdl, const char *token)
{
	bool found = tsdl->token.kind != TOKEN_STRING && span_equals(tsdl->token.text, token);

	if (found)
		tsdl_advance(tsdl);
	return found;
}

void tsdl_expect(struct tsdl *tsdl, const char *token)
{
	if (!tsdl_accept(tsdl, token))
		tsdl_fail(tsdl, "it is cut short or malformed");
}

struct token tsdl_take(struct tsdl *tsdl, enum token_kind kind)
{
	struct token token = tsdl->token;

	if (token.kind != kind)
		tsdl_fail(tsdl, "it is cut short or malformed");
	tsdl_advance(tsdl);
	return token;
}

struct token tsdl_take_value(struct tsdl *tsdl)
{
	tsdl_expect(tsdl, "=");
	struct token value = tsdl_take(tsdl, tsdl->token.kind);

	tsdl_expect(tsdl, ";");
	return value;
}

bool tsdl_in_block(struct tsdl *tsdl)
{
	if (tsdl->token.kind == TOKEN_END)
		tsdl_expect(tsdl, "}");
	return !tsdl->failed && !tsdl_accept(tsdl, "}");
}
