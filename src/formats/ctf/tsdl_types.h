/* The types of CTF 1.8's metadata language. After a failure, these give a type of no use. */
#pragma once

#include "formats/ctf/schema.h"
#include "formats/ctf/tsdl_lexer.h"

struct named_type {
	const char *name; /* such as "unsigned long" or "struct packet_context" */
	const struct type *type;
};

struct tsdl {
	struct lexer lexer;
	struct schema *schema;
	ARRAY(struct named_type) names;
	unsigned depth;
};

/* The right-hand side of "key = value;". */
struct tsdl_value {
	enum token_kind kind;
	struct span text;
	int64_t number;
};

struct tsdl_value tsdl_take_value(struct tsdl *tsdl);
const struct type *tsdl_take_type(struct tsdl *tsdl);
/* Takes a whole typealias or typedef, if one is next. */
bool tsdl_take_alias(struct tsdl *tsdl);
enum byte_order tsdl_byte_order(struct span word);
