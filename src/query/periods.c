#include "query/periods.h"

#include "query/query.h"

struct situation {
	const struct described_event *event;
	const struct period *own;
	const struct period *parent;
};

static struct value field_of(const struct described_event *event, const struct operand *operand)
{
	return operand->text ? event_field_value(event, operand->scope, operand->text) :
			       event_name_value(event);
}

static struct value value_of(const struct operand *operand, const struct situation *now)
{
	const struct period *holder = operand->source == FROM_BEGIN ? now->own : now->parent;

	if (operand->source == FROM_CONSTANT)
		return operand->constant;
	if (operand->source == FROM_EVENT)
		return field_of(now->event, operand);
	return holder ? holder->captures[operand->capture] : (struct value){ VALUE_MISSING };
}

static bool text_passes(enum test_kind kind, const char *text, const struct value *other)
{
	if (!text || !other->text)
		return false;
	if (kind == TEST_MATCHES)
		return glob_matches(other->text, text);
	return strcmp(text, other->text) == 0 || (other->alias && strcmp(text, other->alias) == 0);
}

/* A missing field, or a number against a text, makes a comparison false. */
static bool compares(enum test_kind kind, struct value left, struct value right)
{
	if (left.kind != VALUE_NUMBER || right.kind != VALUE_NUMBER)
		return (kind == TEST_EQUAL || kind == TEST_MATCHES) &&
		       (text_passes(kind, left.text, &right) ||
			text_passes(kind, left.alias, &right));
	switch (kind) {
	case TEST_EQUAL:
		return left.number == right.number;
	case TEST_AT_MOST:
		return left.number <= right.number;
	case TEST_AT_LEAST:
		return left.number >= right.number;
	case TEST_LESS:
		return left.number < right.number;
	default:
		return kind == TEST_MORE && left.number > right.number;
	}
}

static bool passes(const struct test *test, const struct situation *now)
{
	if (test->kind == TEST_NOT)
		return !passes(test->first, now);
	if (test->kind == TEST_UNEQUAL)
		return !compares(TEST_EQUAL, value_of(&test->left, now),
				 value_of(&test->right, now));
	if (test->kind != TEST_ALL && test->kind != TEST_ANY)
		return compares(test->kind, value_of(&test->left, now),
				value_of(&test->right, now));
	for (const struct test *part = test->first; part; part = part->next)
		if (passes(part, now) == (test->kind == TEST_ANY))
			return test->kind == TEST_ANY;
	return test->kind == TEST_ALL;
}

static const char *copy_of(const char *text)
{
	return text ? alloc_string(text, strlen(text)) : NULL;
}

static void open_period(struct periods *periods, const struct period_rule *rule, size_t parent,
			const struct described_event *event)
{
	int64_t now_ns = event->event->time_ns;
	bool is_wake = event_kind_is_wake(event->event->kind);
	struct period period = { rule,
				 now_ns,
				 now_ns,
				 parent,
				 is_wake ? event->event->task.tid : event->event->tid,
				 is_wake };

	periods->overflowed |= periods->open.count == OPEN_PERIOD_LIMIT;
	if (periods->overflowed)
		return;
	period.captures = alloc_zeroed(rule->captures.count, sizeof(*period.captures));
	for (size_t i = 0; i < rule->captures.count; i++) {
		period.captures[i] = field_of(event, rule->captures.items[i]);
		period.captures[i].text = copy_of(period.captures[i].text);
		period.captures[i].alias = copy_of(period.captures[i].alias);
	}
	ARRAY_PUSH(&periods->open, periods->all.count);
	ARRAY_PUSH(&periods->all, period);
}

static void close_period(struct period *period)
{
	for (size_t i = 0; i < period->rule->captures.count; i++) {
		free((void *)period->captures[i].text);
		free((void *)period->captures[i].alias);
	}
	free(period->captures);
	period->captures = NULL;
}

static bool is_closed(const struct period *period)
{
	return !period->captures;
}

static const struct period *period_at(const struct periods *periods, size_t number)
{
	return number ? &periods->all.items[number - 1] : NULL;
}

static void close_matching(struct periods *periods, const struct described_event *event)
{
	size_t kept = 0;

	for (size_t i = 0; i < periods->open.count; i++) {
		struct period *period = &periods->all.items[periods->open.items[i]];
		struct situation now = { event, period, period_at(periods, period->parent) };

		period->end_ns = event->event->time_ns;
		if ((now.parent && is_closed(now.parent)) ||
		    passes(period->rule->end ? period->rule->end : period->rule->begin, &now)) {
			close_period(period);
			if (!period->began_at_wake && event->event->tid > 0 && period->rule->end)
				period->tid = event->event->tid;
		} else {
			periods->open.items[kept++] = periods->open.items[i];
		}
	}
	periods->open.count = kept;
}

static void open_matching(struct periods *periods, size_t parent,
			  const struct described_event *event)
{
	for (size_t i = 0; i < periods->rules->count; i++) {
		const struct period_rule *rule = &periods->rules->all[i];
		struct situation now = { event, NULL, period_at(periods, parent) };

		if (rule->parent == (now.parent ? now.parent->rule : NULL) &&
		    passes(rule->begin, &now))
			open_period(periods, rule, parent, event);
	}
}

void periods_observe(struct periods *periods, const struct described_event *event)
{
	close_matching(periods, event);
	open_matching(periods, 0, event);
	for (size_t i = 0; i < periods->open.count; i++)
		open_matching(periods, periods->open.items[i] + 1, event);
}

void periods_close_all(struct periods *periods)
{
	foreach (index, &periods->open)
		close_period(&periods->all.items[*index]);
	periods->open.count = 0;
}

void periods_clear(struct periods *periods)
{
	periods_close_all(periods);
	free(periods->all.items);
	free(periods->open.items);
	*periods = (struct periods){ .rules = periods->rules };
}
