#include "query/period_rules.h"

#define NESTING_LIMIT 64

struct parser {
	struct span rest;
	struct error *err;
	unsigned depth;
	bool failed;
};

static void expected(struct parser *parser, const char *what)
{
	span_skip_blanks(&parser->rest);
	if (!parser->failed && span_is_empty(parser->rest))
		error_set(parser->err, "needs %s at its end", what);
	else if (!parser->failed)
		error_set(parser->err, "needs %s before '%.20s'", what, parser->rest.start);
	parser->failed = true;
}

static bool accept(struct parser *parser, const char *token)
{
	while (span_take(&parser->rest, " ") || span_take(&parser->rest, "\t") ||
	       span_take(&parser->rest, "\n"))
		continue;
	return !parser->failed && span_take(&parser->rest, token);
}

static char *take_name(struct parser *parser, bool dotted)
{
	accept(parser, "");
	const char *start = parser->rest.start;
	while (!span_is_empty(span_take_word(&parser->rest)) && dotted &&
	       span_take(&parser->rest, "."))
		continue;
	return parser->rest.start > start ?
		       alloc_string(start, (size_t)(parser->rest.start - start)) :
		       NULL;
}

static char *take_string(struct parser *parser)
{
	struct span *rest = &parser->rest;
	struct text text = { 0 };

	while (!span_is_empty(*rest) && *rest->start != '"') {
		if (span_starts(*rest, "\\\"") || span_starts(*rest, "\\\\"))
			rest->start++;
		text_add_char(&text, *rest->start++);
	}
	if (!span_take(rest, "\""))
		expected(parser, "a closing quote");
	text_string(&text);
	return text.items;
}

static void take_field(struct parser *parser, struct operand *operand)
{
	static const char *const scopes[] = {
		[SCOPE_PAYLOAD] = "$payload.",		 [SCOPE_CONTEXT] = "$ctx.",
		[SCOPE_STREAM_CONTEXT] = "$stream_ctx.", [SCOPE_HEADER] = "$header.",
		[SCOPE_PACKET_CONTEXT] = "$pkt_ctx.",	 [SCOPE_PACKET_HEADER] = "$pkt_header.",
	};

	if (accept(parser, "$name"))
		return;
	operand->scope = SCOPE_ANY;
	for (size_t i = 0; i < COUNT_OF(scopes) && operand->scope == SCOPE_ANY; i++)
		if (scopes[i] && accept(parser, scopes[i]))
			operand->scope = (enum field_scope)i;
	operand->text = take_name(parser, true);
	if (!operand->text)
		expected(parser, "a field or $name");
}

static void take_operand(struct parser *parser, struct operand *operand)
{
	char *end;

	if (accept(parser, "\"")) {
		operand->text = take_string(parser);
		operand->constant = (struct value){ VALUE_TEXT, .text = operand->text };
		return;
	}
	if (accept(parser, "$parent.$begin.$evt."))
		operand->source = FROM_PARENT;
	else if (accept(parser, "$begin.$evt."))
		operand->source = FROM_BEGIN;
	else if (accept(parser, "$evt."))
		operand->source = FROM_EVENT;
	if (operand->source != FROM_CONSTANT) {
		take_field(parser, operand);
		return;
	}
	operand->constant = (struct value){ VALUE_NUMBER, strtold(parser->rest.start, &end) };
	if (end == parser->rest.start)
		expected(parser, "$evt.FIELD, a number or a \"string\"");
	parser->rest.start = end;
}

static struct test *take_joined(struct parser *parser, enum test_kind kind);

static enum test_kind take_operator(struct parser *parser)
{
	if (accept(parser, "<"))
		return span_take(&parser->rest, "=") ? TEST_AT_MOST : TEST_LESS;
	if (accept(parser, ">"))
		return span_take(&parser->rest, "=") ? TEST_AT_LEAST : TEST_MORE;
	if (accept(parser, "!="))
		return TEST_UNEQUAL;
	if (accept(parser, "=*"))
		return TEST_MATCHES;
	if (!accept(parser, "=="))
		expected(parser, "a comparison such as ==");
	return TEST_EQUAL;
}

static struct test *take_simple(struct parser *parser)
{
	struct test *test;

	if (++parser->depth > NESTING_LIMIT)
		expected(parser, "less nesting");
	if (accept(parser, "(")) {
		test = take_joined(parser, TEST_ANY);
		if (!accept(parser, ")"))
			expected(parser, ")");
	} else if (accept(parser, "!")) {
		test = NEW(struct test);
		test->kind = TEST_NOT;
		test->first = take_simple(parser);
	} else {
		test = NEW(struct test);
		take_operand(parser, &test->left);
		test->kind = take_operator(parser);
		take_operand(parser, &test->right);
	}
	parser->depth--;
	return test;
}

static struct test *take_joined(struct parser *parser, enum test_kind kind)
{
	struct test *joined = NEW(struct test);
	struct test **end = &joined->first;

	joined->kind = kind;
	do {
		*end = kind == TEST_ANY ? take_joined(parser, TEST_ALL) : take_simple(parser);
		end = &(*end)->next;
	} while (accept(parser, kind == TEST_ANY ? "||" : "&&"));
	return joined;
}

bool period_rules_add(struct period_rules *rules, const char *definition, struct error *err)
{
	struct parser parser = { span_of(definition), err };

	if (rules->count == PERIOD_RULE_LIMIT)
		return error_set(err, "can be given at most %d times", PERIOD_RULE_LIMIT);
	struct period_rule *rule = &rules->all[rules->count++];
	rule->name = take_name(&parser, false);
	if (accept(&parser, "(") &&
	    (!(rule->parent_name = take_name(&parser, false)) || !accept(&parser, ")")))
		expected(&parser, "the parent's name and )");
	if (!accept(&parser, ":"))
		expected(&parser, "NAME : BEGIN : END, with a colon");
	rule->begin = take_joined(&parser, TEST_ANY);
	if (accept(&parser, ":"))
		rule->end = take_joined(&parser, TEST_ANY);
	if (accept(&parser, "") && !span_is_empty(parser.rest))
		expected(&parser, "&&, || or a colon");
	return !parser.failed;
}

static bool link_operand(struct period_rule *rule, struct operand *operand, bool at_begin,
			 struct error *err)
{
	struct period_rule *owner = operand->source == FROM_PARENT ? rule->parent : rule;

	if (operand->source == FROM_CONSTANT || operand->source == FROM_EVENT)
		return true;
	if (!owner)
		return error_set(err, "--period uses $parent in a period that has none");
	if (at_begin && operand->source == FROM_BEGIN)
		return error_set(err, "--period can use $begin only in a period's end");
	operand->capture = owner->captures.count;
	ARRAY_PUSH(&owner->captures, operand);
	return true;
}

static bool link_test(struct period_rule *rule, struct test *test, bool at_begin, struct error *err)
{
	for (; test; test = test->next)
		if (!link_operand(rule, &test->left, at_begin, err) ||
		    !link_operand(rule, &test->right, at_begin, err) ||
		    !link_test(rule, test->first, at_begin, err))
			return false;
	return true;
}

static struct period_rule *rule_named(struct period_rules *rules, const char *name)
{
	for (size_t i = 0; i < rules->count; i++)
		if (rules->all[i].name && strcmp(rules->all[i].name, name) == 0)
			return &rules->all[i];
	return NULL;
}

bool period_rules_link(struct period_rules *rules, struct error *err)
{
	for (struct period_rule *rule = rules->all; rule < rules->all + rules->count; rule++) {
		if (rule->name && rule_named(rules, rule->name) != rule)
			return error_set(err, "--period defines %s twice", rule->name);
		if (rule->parent_name && !(rule->parent = rule_named(rules, rule->parent_name)))
			return error_set(err,
					 "--period names a parent, %s, that it does not define",
					 rule->parent_name);
		for (const struct period_rule *above = rule->parent; above; above = above->parent)
			if (above == rule)
				return error_set(err, "--period makes %s its own ancestor",
						 rule->name);
		if (!link_test(rule, rule->begin, true, err) ||
		    !link_test(rule, rule->end, false, err))
			return false;
	}
	return true;
}

static void free_tests(struct test *test)
{
	for (struct test *next; test; test = next) {
		next = test->next;
		free_tests(test->first);
		free(test->left.text);
		free(test->right.text);
		free(test);
	}
}

void period_rules_clear(struct period_rules *rules)
{
	for (struct period_rule *rule = rules->all; rule < rules->all + rules->count; rule++) {
		free(rule->name);
		free(rule->parent_name);
		free_tests(rule->begin);
		free_tests(rule->end);
		free(rule->captures.items);
	}
}
