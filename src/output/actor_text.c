#include "output/actor_text.h"

int32_t actor_tid(const struct model *model, actor who)
{
	if (actor_kind(who) == ACTOR_IDLE)
		return 0;
	return actor_kind(who) == ACTOR_THREAD ?
		       threads_at(model_threads(model), actor_id(who))->tid :
		       TID_NONE;
}

const char *actor_name(const struct model *model, actor who, name_id comm)
{
	if (actor_kind(who) == ACTOR_UNKNOWN)
		return NULL;
	if (actor_kind(who) == ACTOR_IDLE)
		return actor_kind_name(ACTOR_IDLE);
	if (actor_kind(who) == ACTOR_THREAD)
		return names_text(model_info(model)->names,
				  comm ? comm :
					 threads_at(model_threads(model), actor_id(who))->comm);
	return actor_id(who) ? names_text(model_info(model)->names, actor_id(who)) :
			       actor_kind_name(actor_kind(who));
}

void actor_describe(struct text *out, const struct model *model, actor who, name_id comm)
{
	const char *name = actor_name(model, who, comm);

	if (actor_kind(who) == ACTOR_THREAD)
		text_printf(out, "%s (%d)", name ? name : "?", actor_tid(model, who));
	else if (actor_kind(who) >= ACTOR_IRQ && actor_id(who))
		text_printf(out, "%s %s", actor_kind_name(actor_kind(who)), name);
	else
		text_add(out, actor_kind_name(actor_kind(who)));
}

void prio_describe(struct text *out, int prio)
{
	if (prio < 0)
		text_add(out, "deadline");
	else if (prio <= PRIO_REAL_TIME_TOP)
		text_printf(out, "RT %d", PRIO_REAL_TIME_TOP - prio);
	else
		text_printf(out, "nice %d", prio - PRIO_NICE_0);
}
