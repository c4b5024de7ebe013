/* The parts of the parser of CTF 1.8's metadata language. */
#pragma once

#include "formats/ctf/schema.h"

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK };

/* Failure is sticky, and then every token is the end. */
struct lexer {
	struct span whole;
	struct span rest;
	enum token_kind kind;
	struct span token; /* a string's without its quotes; a word may have dots */
	int64_t number;
	struct error *err;
	bool failed;
};

struct lexer lexer_over(struct span text, struct error *err);
void lexer_advance(struct lexer *lexer);
/* Steps over this word or mark if it is next. */
bool lexer_accept(struct lexer *lexer, const char *token);
void lexer_expect(struct lexer *lexer, const char *token);
/* Takes any token of this kind. */
struct span lexer_take(struct lexer *lexer, enum token_kind kind);
int64_t lexer_take_number(struct lexer *lexer);
/* Inside braces: false once it has stepped over the closing one, or has failed. */
bool lexer_in_block(struct lexer *lexer);
void lexer_fail(struct lexer *lexer, const char *complaint);

struct tsdl {
	struct lexer lexer;
	struct schema *schema;
	unsigned depth;
};

/* The right-hand side of "key = value;". */
struct tsdl_value {
	enum token_kind kind;
	struct span text;
	int64_t number;
};

/* tsdl_types.c. After a failure, these give a type of no use. */
struct tsdl_value tsdl_take_value(struct tsdl *tsdl);
const struct type *tsdl_take_type(struct tsdl *tsdl);
/* Takes a whole typealias or typedef, if one is next. */
bool tsdl_take_alias(struct tsdl *tsdl);
enum byte_order tsdl_byte_order(struct span word);
