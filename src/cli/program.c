#include "cli/program.h"

#include "cli/messages.h"
#include "cli/run.h"
#include "output/paragraph.h"
#include "record/caller.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

static struct output open_output(void)
{
	const char *no_colour = getenv("NO_COLOR");
	const char *terminal_type = getenv("TERM");
	struct output out = { .terminal = isatty(STDOUT_FILENO), .before_write = progress_hide };
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
		out.width = size.ws_col;
	screen_set_width(out.width);
	out.colour = out.terminal && !(no_colour && *no_colour) &&
		     !(terminal_type && strcmp(terminal_type, "dumb") == 0);
	/* Bars follow the user's locale; names are UTF-8 whatever that is. */
	out.unicode = setlocale(LC_CTYPE, "") && strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	/* Globs match whole characters, and libarchive converts the names of a zip's files. */
	if (!out.unicode)
		setlocale(LC_CTYPE, "C.UTF-8");
	return out;
}

int whylate_main(int argc, char **argv)
{
	struct output out = open_output();
	enum status status = STATUS_DONE;
	SCOPED(request) request;
	struct error err;

	alloc_tune();
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	caller_raise_file_limit();
	if (!request_parse(&request, argc, argv, &err)) {
		report_failure(&request, &out, err.text);
		status = STATUS_FAILED;
	} else if (request.version) {
		text_add(&out.text, "whylate " WHYLATE_VERSION "\n");
	} else if (request.mi_version) {
		text_add(&out.text, "1.0\n");
	} else if (request.lttng.metadata) {
		lami_write_metadata(&out.text);
	} else if (request.help) {
		help_write(&out, request.command);
	} else {
		out.format = request.format;
		out.sort = request.question.sort;
		out.with_schema = request.with_schema;
		out.colour &= out.format == FORMAT_TEXT;
		status = request.command->run_alone ? request.command->run_alone(&request, &out) :
						      run_report(&request, &request.question,
								 request.command->report, &out);
	}
	output_flush(&out);
	if (out.failure && out.failure != EPIPE) {
		message("cannot write the output: %s", strerror(out.failure));
		status = STATUS_FAILED;
	}
	text_clear(&out.text);
	return (int)status;
}
