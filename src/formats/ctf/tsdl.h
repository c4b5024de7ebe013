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
struct tsdl {
	struct schema *schema;
	struct span whole;
	struct span rest;
	struct error *err;
	struct token token; /* the next, once tsdl_advance() has been called */
	unsigned depth;	    /* of the type that is being read */
	bool failed;
};

/* tsdl_lexer.c */
void tsdl_advance(struct tsdl *tsdl);
/* Steps over this word or mark if it is next. */
bool tsdl_accept(struct tsdl *tsdl, const char *token);
void tsdl_expect(struct tsdl *tsdl, const char *token);
/* Takes any token of this kind. */
struct token tsdl_take(struct tsdl *tsdl, enum token_kind kind);
/* The right-hand side of "key = value;". */
struct token tsdl_take_value(struct tsdl *tsdl);
/* Inside braces: false once it has stepped over the closing one, or has failed. */
bool tsdl_in_block(struct tsdl *tsdl);
void tsdl_fail(struct tsdl *tsdl, const char *complaint);

/* tsdl_types.c. After a failure, this gives a type of no use. */
const struct type *tsdl_take_type(struct tsdl *tsdl, bool before_declarator);
/* Takes a whole typealias or typedef, if one is next. */
bool tsdl_take_alias(struct tsdl *tsdl);
enum byte_order tsdl_byte_order(struct span word);
