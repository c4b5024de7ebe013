/* whylate flame: time by stack, as a table or as folded text. chart/flame_page.c makes its page. */
#pragma once

#include "aggregate/flame.h"
#include "session/session.h"

/* Clear the flame whether or not this succeeds. */
bool flame_run(struct flame *flame, struct session *session, struct error *err);
void flame_write(const struct flame *flame, struct session *session);
/* "running", "runnable", "sleeping", "blocked" or "stopped" */
const char *flame_state_name(const struct flame_row *row);
/* The thread's name, its stack and, off the CPU, its state, with semicolons between. Not escaped.
 */
void flame_add_folded(struct text *out, const struct model *model, const struct flame_row *row);
