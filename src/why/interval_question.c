#include "why/why.h"

bool interval_question_init(struct interval_question *about, const struct question *asked,
			    const struct interval *interval, int32_t tid, const char *name)
{
	struct query *query = &about->question.query;
	kind_set kind = KIND_BIT(interval->kind);

	about->tid = (struct range){ tid, tid };
	about->name = (char *)name;
	about->question = (struct question){
		.subject = &subjects[kind & KINDS_OF_CALLS ? SUBJECT_CALLS : SUBJECT_WAITS],
		.query = { KINDS_OF_WAITS, .tids.items = &about->tid, .tids.count = 1, ANY_LENGTH,
			   .begin = moment_at(interval->start_ns),
			   .end = moment_at(interval->end_ns), .gmt = asked->query.gmt },
		.origin = asked->origin == FROM_TIMER ? FROM_TIMER : FROM_WAKING,
		.limit = 1,
		.jobs = asked->jobs,
		.cycles_per_second = asked->cycles_per_second,
		.whole_path = kind & (KINDS_OF_STATES | KINDS_OF_ROUNDS) & ~KINDS_OF_WAITS,
	};
	if (kind & KINDS_OF_CALLS) {
		query->kinds = kind;
		query->names = (struct globs){ .items = &about->name, .count = name != NULL };
		query->min_ns = query->max_ns = interval_length(interval);
		query->begin = query->end;
	}
	return interval->thread && interval_length(interval) &&
	       (kind & (KINDS_OF_STATES | KINDS_OF_ROUNDS | KINDS_OF_CALLS));
}

void interval_question_as_round(struct interval_question *about)
{
	about->question.subject = &subjects[SUBJECT_ROUNDS];
	about->question.whole_path = false;
	about->question.query.kinds = KINDS_OF_ROUNDS;
}
