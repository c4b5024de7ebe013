/* The rules of --period, in the grammar of lttng-analyses: [NAME[(PARENT)]] : BEGIN [: END] */
#pragma once

#include "query/fields.h"

#define PERIOD_RULE_LIMIT 64

enum operand_source { FROM_CONSTANT, FROM_EVENT, FROM_BEGIN, FROM_PARENT };

struct operand {
	enum operand_source source;
	struct value constant;
	char *text; /* a field's name, or the constant's text; NULL for $name */
	enum field_scope scope;
	size_t capture; /* FROM_BEGIN and FROM_PARENT: among the captures of that period's rule */
};

enum test_kind {
	TEST_EQUAL,
	TEST_UNEQUAL,
	TEST_MATCHES,
	TEST_AT_MOST,
	TEST_AT_LEAST,
	TEST_LESS,
	TEST_MORE,
	TEST_NOT,
	TEST_ALL,
	TEST_ANY,
};

struct test {
	enum test_kind kind;
	struct operand left;
	struct operand right;
	struct test *first; /* of the tests that it joins */
	struct test *next;
};

struct period_rule {
	char *name; /* or NULL */
	char *parent_name;
	struct period_rule *parent;
	struct test *begin;
	struct test *end; /* NULL if it is `begin` */
	/* The fields of its first event that are looked at later. */
	ARRAY(const struct operand *) captures;
};

/* Zeroed is empty. */
struct period_rules {
	struct period_rule all[PERIOD_RULE_LIMIT];
	size_t count;
};

bool period_rules_add(struct period_rules *rules, const char *definition, struct error *err);
/* Once all are added: finds the parents. */
bool period_rules_link(struct period_rules *rules, struct error *err);
void period_rules_clear(struct period_rules *rules);
