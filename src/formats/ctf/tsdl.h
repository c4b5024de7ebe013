/* The parts of the parser of CTF 1.8's metadata language. */
#pragma once

#include "formats/ctf/schema.h"

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK };

struct token {
	enum token_kind kind;
	struct span text; /* a string's without its quotes; a word may have dots */
	int64_t number;	  /* 0 for other kinds */
};

/* Failure is sticky, and then every token is the end. */
struct lexer {
	struct span whole;
	struct span rest;
	struct error *err;
	struct token token; /* the next, once lexer_advance() has been called */
	bool failed;
};

void lexer_advance(struct lexer *lexer);
/* Steps over this word or mark if it is next. */
bool lexer_accept(struct lexer *lexer, const char *token);
void lexer_expect(struct lexer *lexer, const char *token);
/* Takes any token of this kind. */
struct token lexer_take(struct lexer *lexer, enum token_kind kind);
/* The right-hand side of "key = value;". */
struct token lexer_take_value(struct lexer *lexer);
/* Inside braces: false once it has stepped over the closing one, or has failed. */
bool lexer_in_block(struct lexer *lexer);
void lexer_fail(struct lexer *lexer, const char *complaint);

struct tsdl {
	struct lexer lexer;
	struct schema *schema;
	unsigned depth;
};

/* tsdl_types.c. After a failure, this gives a type of no use. */
const struct type *tsdl_take_type(struct tsdl *tsdl, bool before_declarator);
/* Takes a whole typealias or typedef, if one is next. */
bool tsdl_take_alias(struct tsdl *tsdl);
enum byte_order tsdl_byte_order(struct span word);
