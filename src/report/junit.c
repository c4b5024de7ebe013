#include "report/junit.h"

#include "output/escape.h"
#include "output/paragraph.h"

/* What is safe for a terminal has no character that XML forbids. */
static void add_escaped(struct text *out, const char *words)
{
	SCOPED(text) safe = { 0 };

	escape_for_terminal(&safe, words);
	foreach (at, &safe) {
		if (strchr("<>&\"", *at))
			text_printf(out, "&#%d;", *at);
		else
			text_add_char(out, *at);
	}
}

static void add_attribute(struct text *out, const char *name, const char *value)
{
	text_printf(out, " %s=\"", name);
	add_escaped(out, value);
	text_add_char(out, '"');
}

void junit_add(struct junit *junit, const char *group, const char *name, enum result result,
	       const char *message)
{
	struct text *out = &junit->cases;

	junit->count++;
	junit->failures += result == RESULT_FAIL;
	junit->errors += result == RESULT_UNDECIDED;
	text_add(out, "  <testcase");
	add_attribute(out, "classname", group);
	add_attribute(out, "name", name);
	if (result == RESULT_PASS) {
		text_add(out, "/>\n");
		return;
	}
	text_printf(out, ">\n    <%s", result == RESULT_FAIL ? "failure" : "error");
	add_attribute(out, "message", message);
	text_add(out, "/>\n  </testcase>\n");
}

void junit_finish(struct junit *junit, struct text *explanation, struct text *out)
{
	text_printf(out,
		    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		    "<testsuite name=\"whylate check\" tests=\"%zu\" failures=\"%zu\" "
		    "errors=\"%zu\">\n",
		    junit->count, junit->failures, junit->errors);
	text_add_span(out, text_span(&junit->cases));
	if (explanation->count) {
		text_add(out, "  <system-out>");
		for (const char *line = NULL; (line = text_next_line(explanation, line));) {
			add_escaped(out, line);
			text_add_char(out, '\n');
		}
		text_add(out, "  </system-out>\n");
	}
	text_add(out, "</testsuite>\n");
	text_clear(&junit->cases);
}
