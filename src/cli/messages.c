#include "cli/messages.h"

#include "base/nanos.h"
#include "output/escape.h"
#include "session/session.h"

#include <stdio.h>
#include <unistd.h>

#define PROGRESS_DELAY_NS (500 * NS_PER_MS)
#define PROGRESS_PERIOD_NS (100 * NS_PER_MS)

static int64_t progress_due_ns;
static bool progress_visible;

void message(const char *format, ...)
{
	SCOPED(text) line = { 0 };
	va_list arguments;

	va_start(arguments, format);
	escape_vprintf(&line, format, arguments);
	va_end(arguments);
	progress_hide();
	fprintf(stderr, "whylate: %s\n", text_string(&line));
}

void progress_start(void)
{
	progress_due_ns = isatty(STDERR_FILENO) ?
				  nanos_of_clock(CLOCK_MONOTONIC) + PROGRESS_DELAY_NS :
				  INT64_MAX;
}

void progress_show(float done)
{
	static const char bar[] = "####################";
	int64_t now_ns = nanos_of_clock(CLOCK_MONOTONIC);

	if (now_ns < progress_due_ns)
		return;
	progress_due_ns = now_ns + PROGRESS_PERIOD_NS;
	progress_visible = true;
	fprintf(stderr, "\rwhylate: reading [%-*.*s] %3.0f%%", (int)strlen(bar),
		(int)(MAX(done, 0) * (float)strlen(bar)), bar, done * 100);
}

void progress_hide(void)
{
	if (progress_visible)
		fputs("\r\033[K", stderr);
	progress_visible = false;
}

void message_notes(struct text *notes)
{
	foreach_note (note, notes)
		message("%s", note);
	text_clear(notes);
}
