#include "why/why.h"

bool interval_question_init(struct interval_question *about, const struct question *asked,
			    const struct interval *interval, int32_t tid, const char *name)
{
	struct question *question = &about->question;
	struct query *query = &question->query;
	kind_set kind = KIND_BIT(interval->kind);

	*about = (struct interval_question){ { .subject = &subjects[SUBJECT_WAITS],
					       .origin = asked->origin == FROM_TIMER ? FROM_TIMER :
										       FROM_WAKING,
					       .limit = 1,
					       .has_limit = true,
					       .jobs = asked->jobs,
					       .cycles_per_second = asked->cycles_per_second },
					     { tid, tid },
					     (char *)name };
	*query = (struct query){ KINDS_OF_WAITS,
				 { &about->tid, 1 },
				 .min_ns = TIME_NONE,
				 .max_ns = TIME_NONE,
				 .begin = { MOMENT_ON_TRACE_CLOCK, interval->start_ns },
				 .end = { MOMENT_ON_TRACE_CLOCK, interval->end_ns },
				 .gmt = asked->query.gmt };
	question->whole_path = kind & KINDS_OF_STATES & ~KINDS_OF_WAITS;
	if (kind & KINDS_OF_CALLS) {
		question->subject = &subjects[SUBJECT_CALLS];
		query->kinds = kind;
		query->names = (struct globs){ &about->name, name != NULL };
		query->min_ns = query->max_ns = interval_length(interval);
		query->begin = query->end;
	}
	return interval->thread && interval_length(interval) &&
	       (kind & (KINDS_OF_STATES | KINDS_OF_CALLS));
}
