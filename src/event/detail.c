#include "event/detail.h"

#include <pthread.h>

#define FIELD_LIMIT 1024

struct detail_pool {
	pthread_mutex_t lock;
	ARRAY(struct detail *) all;
	ARRAY(struct detail *) spare;
};

struct detail_pool *detail_pool_new(void)
{
	struct detail_pool *pool = NEW(struct detail_pool);

	pthread_mutex_init(&pool->lock, NULL);
	return pool;
}

void detail_pool_free(struct detail_pool *pool)
{
	if (!pool)
		return;
	foreach (detail, &pool->all) {
		detail_clear(*detail);
		free(*detail);
	}
	free(pool->all.items);
	free(pool->spare.items);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}

struct detail *detail_pool_take(struct detail_pool *pool)
{
	struct detail *detail;

	pthread_mutex_lock(&pool->lock);
	if (pool->spare.count) {
		detail = pool->spare.items[--pool->spare.count];
	} else {
		detail = NEW(struct detail);
		ARRAY_PUSH(&pool->all, detail);
	}
	pthread_mutex_unlock(&pool->lock);
	detail->fields.count = detail->strings.count = 0;
	detail->name_at = detail->wording_at = 0;
	text_add_char(&detail->strings, '\0');
	return detail;
}

void detail_pool_return(struct detail_pool *pool, struct detail *detail)
{
	pthread_mutex_lock(&pool->lock);
	ARRAY_PUSH(&pool->spare, detail);
	pthread_mutex_unlock(&pool->lock);
}

uint32_t detail_add_string(struct detail *detail, struct span text)
{
	uint32_t at = (uint32_t)detail->strings.count;

	text_add_span(&detail->strings,
		      span_at(text.start, strnlen(text.start, span_length(text))));
	text_add_char(&detail->strings, '\0');
	return at;
}

struct detail_field *detail_add_number(struct detail *detail, enum field_scope scope,
				       struct span name, enum field_form form, int64_t number)
{
	struct detail_field field = { .scope = (uint8_t)scope,
				      .form = (uint8_t)form,
				      .number = number };

	/* Past the limit, as in a very large array, each field replaces the last. */
	if (detail->fields.count == FIELD_LIMIT)
		detail->strings.count = detail->fields.items[--detail->fields.count].name_at;
	field.name_at = detail_add_string(detail, name);
	ARRAY_PUSH(&detail->fields, field);
	return &detail->fields.items[detail->fields.count - 1];
}

void detail_add_text(struct detail *detail, enum field_scope scope, struct span name,
		     struct span text)
{
	struct detail_field *field = detail_add_number(detail, scope, name, FORM_TEXT, 0);

	/* A trace marker ends in a newline that nobody means. */
	text.end = text.start + strnlen(text.start, span_length(text));
	text.end -= span_equals(name, "buf") && span_ends(text, "\n");
	field->text_at = detail_add_string(detail, text);
}

const struct detail_field *detail_find(const struct detail *detail, enum field_scope scope,
				       const char *names)
{
	const struct detail_field *best = NULL;

	for (struct span rest = span_of(names); !best && !span_is_empty(rest);) {
		struct span name = span_split(&rest, ' ');

		foreach (field, &detail->fields)
			if ((scope == SCOPE_ANY || field->scope == scope) &&
			    *name.start == *detail_string(detail, field->name_at) &&
			    (!best || field->scope < best->scope) &&
			    span_equals(name, detail_string(detail, field->name_at)))
				best = field;
	}
	return best;
}
