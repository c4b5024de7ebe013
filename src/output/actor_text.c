#include "output/actor_text.h"

int32_t actor_tid(const struct model *model, actor who)
{
	if (actor_kind(who) == ACTOR_IDLE)
		return 0;
	return actor_kind(who) == ACTOR_THREAD ? model_thread(model, actor_id(who))->tid : TID_NONE;
}

const char *actor_name(const struct model *model, actor who, name_id comm)
{
	if (actor_kind(who) == ACTOR_UNKNOWN)
		return NULL;
	if (actor_kind(who) == ACTOR_THREAD)
		return model_name(model, comm ? comm : model_thread(model, actor_id(who))->comm);
	if (actor_kind(who) == ACTOR_IDLE || !actor_id(who))
		return actor_kind_name(actor_kind(who));
	return model_name(model, actor_id(who));
}

/* Frees the text. */
static const char *label_from(const struct model *model, struct text *text)
{
	const char *label = names_keep(model_info(model)->names, text_span(text));

	text_clear(text);
	return label;
}

const char *label_printf(const struct model *model, const char *format, ...)
{
	struct text text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);
	return label_from(model, &text);
}

const char *actor_label(const struct model *model, actor who, name_id comm)
{
	const char *kind = actor_kind_name(actor_kind(who));
	const char *name = actor_name(model, who, comm);
	struct text text = { 0 };

	/* `log` needs one in each row, so this does without printf. */
	if (actor_kind(who) == ACTOR_THREAD) {
		text_add(&text, name && *name ? name : "?");
		text_add(&text, " (");
		text_add_int(&text, actor_tid(model, who));
		text_add_char(&text, ')');
	} else if (actor_is_handler(who) && actor_id(who)) {
		text_add(&text, kind);
		text_add_char(&text, ' ');
		text_add(&text, name);
	}
	return text.count ? label_from(model, &text) : kind;
}

const char *thread_label(const struct model *model, uint32_t thread)
{
	return actor_label(model, actor_of(ACTOR_THREAD, thread), NAME_NONE);
}

const char *prio_label(const struct model *model, int prio)
{
	if (prio < 0)
		return prio == PRIO_STOP_CLASS ? "stop class" : "deadline";
	if (prio <= PRIO_REAL_TIME_TOP)
		return label_printf(model, "RT %d", PRIO_REAL_TIME_TOP - prio);
	return label_printf(model, "nice %d", prio - PRIO_NICE_0);
}

const char *prio_words(const struct model *model, int prio)
{
	if (prio < 0)
		return prio == PRIO_STOP_CLASS ? "of the stop class" : "the deadline policy";
	if (prio <= PRIO_REAL_TIME_TOP)
		return label_printf(model, "real-time priority %d", PRIO_REAL_TIME_TOP - prio);
	return prio_label(model, prio);
}

const char *holder_label(const struct model *model, actor who, int prio)
{
	const char *label = actor_label(model, who, NAME_NONE);

	if (prio == PRIO_NONE || prio == PRIO_NICE_0)
		return label;
	return label_printf(model, "%s, %s", label, prio_label(model, prio));
}
