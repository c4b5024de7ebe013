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

static void add_trace(struct session *session, struct trace *trace)
{
	session->traces[session->count] = trace;
	session->members[session->count++].model =
		model_new(trace_events(trace),
			  &(struct model_options){ session->question->origin, session->progress,
						   session, session->question->jobs });
}

static void prepare(struct session *session, size_t traces)
{
	session->members = alloc_zeroed(traces, sizeof(*session->members));
	session->traces = alloc_zeroed(traces, sizeof(struct trace *));
	session->query = session->question->query;
}

bool session_open(struct session *session, struct error *err)
{
	const struct question *question = session->question;
	struct trace_options reading = { question->jobs, session->names = names_new(),
					 question->cycles_per_second, question->symbol_paths };

	prepare(session, question->paths.count);
	foreach (path, &question->paths) {
		errno = 0;
		struct trace *trace = trace_open(*path, &reading, err);
		bool is_last_hope = !session->count &&
				    path + 1 == question->paths.items + question->paths.count;

		session->focus = session->count;
		session->members[session->count].name = *path;
		if (trace)
			add_trace(session, trace);
		else if (!session->skips_bad_traces || is_last_hope || errno == EMFILE ||
			 errno == ENFILE)
			return false;
		else
			session_note_skipped(session, err);
	}
	session_focus(session, 0);
	return true;
}

void session_note_skipped(struct session *session, struct error *err)
{
	notes_add(&session->notes, "%s: %s", session_trace_name(session), err->text);
	ARRAY_PUSH(&session->skipped, session->members[session->focus].name);
	*err = (struct error){ 0 };
}

void session_borrow(struct session *session, const struct session *lender,
		    const struct question *question)
{
	*session = (struct session){ question, lender->out };
	prepare(session, 1);
	session->members->name = lender->members[lender->focus].name;
	add_trace(session, lender->traces[lender->focus]);
	session_focus(session, 0);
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
