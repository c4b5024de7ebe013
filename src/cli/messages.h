/* Standard error: warnings, errors and the progress line. */
#pragma once

#include "base/text.h"

/* One line after the program's name, made safe for a terminal. */
__attribute__((format(printf, 1, 2))) void message(const char *format, ...);
/* A message for each of the notes, which are then cleared. */
void message_notes(struct text *notes);
/* The progress line shows only on a terminal, and only from half a second after this call. */
void progress_start(void);
void progress_show(float done);
void progress_hide(void);
