#include "chart/flame_page.h"

#include "output/escape.h"

#include <inttypes.h>
#include <libgen.h>

/* Escapes "<", so that no name can end the script element. */
static void add_string(struct text *out, const char *string)
{
	SCOPED(text) quoted = { 0 };

	escape_for_json(&quoted, string);
	foreach (at, &quoted) {
		if (*at == '<')
			text_add(out, "\\u003c");
		else
			text_add_char(out, *at);
	}
}

void flame_write_rows(struct text *out, const struct flame *flame, const struct model *model)
{
	SCOPED(text) frames = { 0 };

	text_add_char(out, '[');
	foreach (row, &flame->rows) {
		text_printf(out, "%s[%" PRId64 ",\"%s\",", row == flame->rows.items ? "" : ",\n",
			    row->total_ns, flame_state_name(row));
		frames.count = 0;
		flame_add_folded(&frames, model, row);
		add_string(out, text_string(&frames));
		text_add_char(out, ']');
	}
	text_add_char(out, ']');
}

void flame_page_write(const struct flame *flame, const struct session *session,
		      struct replacement *file)
{
	SCOPED(text) page = { 0 };
	SCOPED(text) path = { 0 };

	text_add(&path, session_trace_name(session));
	text_add(&page, flame_head);
	text_add(&page, "<script id=\"data\" type=\"application/json\">{\"title\":");
	add_string(&page, basename((char *)text_string(&path)));
	text_add(&page, ",\"rows\":");
	flame_write_rows(&page, flame, session->model);
	text_add(&page, "}</script>");
	text_add(&page, flame_tail);
	file->failure = write_all(file->fd, page.items, page.count);
}
