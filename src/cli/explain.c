#include "cli/explain.h"

#include "cli/commands.h"

bool explanation_init(struct explanation *explanation, const struct request *asked,
		      const struct interval *interval, int32_t tid, const char *name)
{
	struct request *request = &explanation->request;
	struct query *query = &request->query;
	kind_set kind = KIND_BIT(interval->kind);

	*explanation = (struct explanation){
		{ command_find("why"), .subject = &subjects[SUBJECT_WAITS],
		  .origin = asked->origin == FROM_TIMER ? FROM_TIMER : FROM_WAKING, .limit = 1,
		  .has_limit = true, .jobs = asked->jobs,
		  .cycles_per_second = asked->cycles_per_second },
		{ tid, tid },
		(char *)name
	};
	*query = (struct query){ KINDS_OF_WAITS,
				 { &explanation->tid, 1 },
				 .min_ns = TIME_NONE,
				 .max_ns = TIME_NONE,
				 .begin = { MOMENT_ON_TRACE_CLOCK, interval->start_ns },
				 .end = { MOMENT_ON_TRACE_CLOCK, interval->end_ns },
				 .gmt = asked->query.gmt };
	request->whole_path = kind & KINDS_OF_STATES & ~KINDS_OF_WAITS;
	if (kind & KINDS_OF_CALLS) {
		request->subject = &subjects[SUBJECT_CALLS];
		query->kinds = kind;
		query->names = (struct globs){ &explanation->name, name != NULL };
		query->min_ns = query->max_ns = interval_length(interval);
		query->begin = query->end;
	}
	return interval->thread && interval_length(interval) &&
	       (kind & (KINDS_OF_STATES | KINDS_OF_CALLS));
}
