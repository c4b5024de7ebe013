#include "report/junit.h"

#include "output/escape.h"

/* What is safe for a terminal has no character that XML forbids. */
static void add_attribute(struct text *out, const char *name, const char *value)
{
	SCOPED(text) safe = { 0 };

	escape_for_terminal(&safe, value);
	text_printf(out, " %s=\"", name);
	foreach (at, &safe) {
		if (strchr("<>&\"", *at))
			text_printf(out, "&#%d;", *at);
		else
			text_add_char(out, *at);
	}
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

void junit_finish(struct junit *junit, struct text *out)
{
	text_printf(out,
		    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		    "<testsuite name=\"whylate check\" tests=\"%zu\" failures=\"%zu\" "
		    "errors=\"%zu\">\n",
		    junit->count, junit->failures, junit->errors);
	text_add_span(out, text_span(&junit->cases));
	text_add(out, "</testsuite>\n");
	text_clear(&junit->cases);
}
