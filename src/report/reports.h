/* The report of each command but check, events, flame and why, which have headers of their own. */
#pragma once

#include "base/replacement.h"
#include "session/session.h"

bool report_summary(struct session *session, struct error *err);
bool report_info(struct session *session, struct error *err);
bool report_log(struct session *session, struct error *err);
bool report_top(struct session *session, struct error *err);
bool report_stats(struct session *session, struct error *err);
bool report_hist(struct session *session, struct error *err);
bool report_blame(struct session *session, struct error *err);
bool report_diff(struct session *session, struct error *err);
bool report_export(struct session *session, struct replacement *file, struct error *err);

/* The columns that --sort can name. They are known before a trace is open. */
void top_columns(const struct question *question, struct column *columns);
void stats_columns(const struct question *question, struct column *columns);
void hist_columns(const struct question *question, struct column *columns);
void blame_columns(const struct question *question, struct column *columns);
