/* Text from a trace, made safe for where it is going. */
#pragma once

#include "base/text.h"

/* Control characters and broken UTF-8 become \n, \t or \xNN. */
void escape_for_terminal(struct text *out, const char *string);
/* True if it was printable ASCII. */
bool escape_span_for_terminal(struct text *out, struct span rest);
__attribute__((format(printf, 2, 0))) void escape_vprintf(struct text *out, const char *format,
							  va_list arguments);
__attribute__((format(printf, 2, 3))) void escape_printf(struct text *out, const char *format, ...);
/* With its quotes. Broken UTF-8 becomes U+FFFD. */
void escape_for_json(struct text *out, const char *string);
/* Quoted if need be, and with a leading ' if a spreadsheet would run it. */
void escape_for_csv(struct text *out, const char *string);
/* One word for a shell, which is also safe to show on a terminal. */
void escape_for_shell(struct text *out, const char *string);

/* The columns that escaped text takes on a terminal. */
size_t terminal_width(struct span text);
/* As much of its start as takes at most so many. */
struct span terminal_prefix(struct span text, size_t width);
/* Whether it is all printable ASCII, and without `special`. */
bool escape_is_plain(struct span text, char special);
