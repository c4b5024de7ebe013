/* The start of a report for scripts: what JSON gives beside the rows. */
#pragma once

#include "session/common_columns.h"

void session_open_document(const struct session *session);
/* Starts a report that is one table. */
void session_open_table(const struct session *session, const struct column *columns);
