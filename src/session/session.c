#include "session/session.h"

#include <errno.h>

const char *trace_name_of(const char *path)
{
	return strcmp(path, "-") == 0 ? "standard input" : path;
}

const char *session_trace_name(const struct session *session)
{
	return trace_name_of(session->members[session->focus].name);
}

void session_focus(struct session *session, uint32_t trace)
{
	session->focus = trace;
	session->model = session->members[trace].model;
}

bool session_has_nanoseconds(const struct session *session)
{
	enum time_unit unit = model_info(session->model)->time_unit;

	return unit == TIME_IN_NS ||
	       (unit == TIME_IN_CYCLES && session->question->cycles_per_second);
}

struct selection *session_select(struct session *session)
{
	selection_init(&session->selection, session->model, &session->query);
	session->selection.members = session->members;
	session->selection.member_count = session->count;
	return &session->selection;
}

void notes_add(struct text *notes, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(notes, format, arguments);
	va_end(arguments);
	text_add_char(notes, '\0');
}

static void start_model(struct session *session)
{
	session->model = session->members[session->focus].model =
		model_new(trace_events(session->traces[session->focus]),
			  &(struct model_options){ session->question->origin, session->progress,
						   session, session->question->jobs });
}

static void prepare(struct session *session, const char *const *paths, size_t count)
{
	session->members = alloc_zeroed(count, sizeof(*session->members));
	session->traces = alloc_zeroed(count, sizeof(struct trace *));
	session->query = session->question->query;
	for (; session->count < count; session->count++)
		session->members[session->count].name = paths[session->count];
}

/* A comparison needs a trace on each side. Other questions have no traces "before". */
static bool is_last_of_its_side(const struct session *session)
{
	return (session->focus < session->before_count ?
			session->before_count :
			session->count - session->before_count) == 1;
}

static void skip_trace(struct session *session, struct error *err)
{
	const uint32_t trace = session->focus;
	const size_t later = --session->count - trace;

	notes_add(&session->notes, "%s: %s", session_trace_name(session), err->text);
	*err = (struct error){ 0 };
	ARRAY_PUSH(&session->skipped, session->members[trace].name);
	session->before_count -= trace < session->before_count;
	model_free(session->model);
	trace_close(session->traces[trace]);
	memmove(&session->members[trace], &session->members[trace + 1],
		later * sizeof(*session->members));
	memmove(&session->traces[trace], &session->traces[trace + 1],
		later * sizeof(struct trace *));
}

bool session_sift(struct session *session, bool (*check)(struct session *, struct error *),
		  struct error *err)
{
	for (uint32_t trace = 0; trace < session->count;) {
		session_focus(session, trace);
		errno = 0;
		if (check(session, err))
			trace++;
		else if (!session->skips_bad_traces || is_last_of_its_side(session) ||
			 errno == EMFILE || errno == ENFILE)
			return false;
		else
			skip_trace(session, err);
	}
	session_focus(session, 0);
	return true;
}

static bool open_trace(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	struct trace_options reading = { question->jobs, session->names,
					 question->cycles_per_second, question->symbol_paths };

	session->traces[session->focus] =
		trace_open(session->members[session->focus].name, &reading, err);
	if (!session->traces[session->focus])
		return false;
	start_model(session);
	return true;
}

bool session_open(struct session *session, struct error *err)
{
	prepare(session, session->question->paths.items, session->question->paths.count);
	session->before_count = (uint32_t)session->question->before_count;
	session->names = names_new();
	return session_sift(session, open_trace, err);
}

void session_borrow(struct session *session, const struct session *lender,
		    const struct question *question)
{
	*session = (struct session){ question, lender->out };
	prepare(session, &lender->members[lender->focus].name, 1);
	session->traces[0] = lender->traces[lender->focus];
	start_model(session);
}

void session_close(struct session *session)
{
	selection_clear(&session->selection);
	text_clear(&session->notes);
	for (uint32_t trace = 0; trace < session->count; trace++) {
		model_free(session->members[trace].model);
		if (session->names)
			trace_close(session->traces[trace]);
	}
	free(session->skipped.items);
	free(session->members);
	free(session->traces);
	names_free(session->names);
}
