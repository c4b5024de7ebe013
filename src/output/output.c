#include "output/output.h"

#include "base/replacement.h"
#include "query/moment.h"

#include <unistd.h>

void output_emphasise(struct output *out, enum emphasis emphasis)
{
	if (out->colour)
		text_printf(&out->text, "\033[%dm", emphasis);
}

void output_plain(struct output *out)
{
	if (out->colour)
		text_add(&out->text, "\033[0m");
}

void output_heading(struct output *out, const char *heading)
{
	output_emphasise(out, EMPHASIS_BOLD);
	text_add(&out->text, heading);
	output_plain(out);
	text_add_char(&out->text, '\n');
}

void output_section(struct output *out, const char *heading)
{
	text_add_char(&out->text, '\n');
	output_heading(out, heading);
}

void output_time(struct text *to, const struct output *out, int64_t time_ns)
{
	if (!out->time_of_day) {
		units_short_seconds(to, time_ns);
		return;
	}
	struct tm calendar = time_calendar(time_ns, out->gmt);
	text_printf(to, "%02d:%02d:%02d.%06d", calendar.tm_hour, calendar.tm_min, calendar.tm_sec,
		    (int)(time_ns % NS_PER_S / NS_PER_US));
}

void output_wait(struct output *out)
{
	int failure = write_behind_finish(&out->writer);

	out->failure = out->failure ?: failure;
}

void output_flush(struct output *out)
{
	output_wait(out);
	if (out->before_write)
		out->before_write();
	if (!out->failure)
		out->failure = write_all(STDOUT_FILENO, out->text.items, out->text.count);
	out->text.count = 0;
}

void output_pass_on(struct output *out)
{
	if (out->terminal || out->failure) {
		output_flush(out);
		return;
	}
	if (out->before_write)
		out->before_write();
	out->failure = write_behind_give(&out->writer, STDOUT_FILENO, &out->text, false);
}
