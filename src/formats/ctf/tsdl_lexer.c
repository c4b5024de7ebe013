#include "formats/ctf/tsdl.h"

void lexer_fail(struct lexer *lexer, const char *complaint)
{
	unsigned line = 1;

	if (lexer->failed)
		return;
	for (const char *at = lexer->whole.start; at < lexer->token.text.start; at++)
		line += *at == '\n';
	error_set(lexer->err, "%s at line %u, near '%.*s'", complaint, line,
		  SPAN_ARGS(span_head(lexer->token.text, 40)));
	lexer->failed = true;
	lexer->rest.start = lexer->rest.end;
	lexer_advance(lexer);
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
static void take_number(struct lexer *lexer)
{
	bool negative = span_take(&lexer->rest, "-");
	char *end;
	uint64_t magnitude = strtoull(lexer->rest.start, &end, 0);

	lexer->token.kind = TOKEN_NUMBER;
	lexer->token.number = (int64_t)(negative ? -magnitude : magnitude);
	lexer->rest.start = end;
	span_take_word(&lexer->rest); /* a suffix such as ULL */
}

static void take_string(struct lexer *lexer)
{
	struct span *rest = &lexer->rest;

	lexer->token.kind = TOKEN_STRING;
	lexer->token.text.start = ++rest->start;
	while (!span_is_empty(*rest) && *rest->start != '"')
		rest->start += *rest->start == '\\' && span_length(*rest) > 1 ? 2 : 1;
	lexer->token.text.end = rest->start;
	span_take(rest, "\"");
}

void lexer_advance(struct lexer *lexer)
{
	struct span *rest = &lexer->rest;

	skip_space(rest);
	lexer->token = (struct token){ .text.start = rest->start };
	if (span_is_empty(*rest)) {
		lexer->token.kind = TOKEN_END;
	} else if (*rest->start == '"') {
		take_string(lexer);
		return;
	} else if (is_digit(rest->start[*rest->start == '-' || *rest->start == '+'])) {
		take_number(lexer);
	} else if (is_word(*rest->start)) {
		lexer->token.kind = TOKEN_WORD;
		do
			span_take_word(rest);
		while (!span_starts(*rest, "..") && span_take(rest, "."));
	} else {
		lexer->token.kind = TOKEN_MARK;
		if (!span_take(rest, ":=") && !span_take(rest, "..."))
			rest->start++;
	}
	lexer->token.text.end = rest->start;
}

bool lexer_accept(struct lexer *lexer, const char *token)
{
	bool found = lexer->token.kind != TOKEN_STRING && span_equals(lexer->token.text, token);

	if (found)
		lexer_advance(lexer);
	return found;
}

void lexer_expect(struct lexer *lexer, const char *token)
{
	if (!lexer_accept(lexer, token))
		lexer_fail(lexer, "it is cut short or malformed");
}

struct token lexer_take(struct lexer *lexer, enum token_kind kind)
{
	struct token token = lexer->token;

	if (token.kind != kind)
		lexer_fail(lexer, "it is cut short or malformed");
	lexer_advance(lexer);
	return token;
}

struct token lexer_take_value(struct lexer *lexer)
{
	lexer_expect(lexer, "=");
	struct token value = lexer_take(lexer, lexer->token.kind);

	lexer_expect(lexer, ";");
	return value;
}

bool lexer_in_block(struct lexer *lexer)
{
	if (lexer->token.kind == TOKEN_END)
		lexer_expect(lexer, "}");
	return !lexer->failed && !lexer_accept(lexer, "}");
}
