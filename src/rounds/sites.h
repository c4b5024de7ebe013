/* What the names of the kernel's functions and handlers say of a sleep. */
#pragma once

enum sleep_site { SITE_UNKNOWN, SITE_POLL, SITE_CHILD, SITE_LOCK, SITE_PIPE, SITE_FREEZER };

/* An enum sleep_site, for the function that called the scheduler. */
unsigned site_of_function(const char *name);
/* 1 for a timer's interrupt or softirq, and otherwise 0. */
unsigned handler_runs_timers(const char *name);
