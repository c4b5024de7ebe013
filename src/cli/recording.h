/* What both ways of recording share: the kernel, the command, the clock and the file. */
#pragma once

#include "base/replacement.h"
#include "cli/request.h"
#include "record/kernel.h"

#include <signal.h>

struct recording {
	const struct request *request;
	struct output *out;
	struct description description;
	struct kernel *kernel;
	struct replacement file;
	struct text path; /* of that */
	sigset_t signals;
	pid_t child; /* 0 once it has ended */
	pid_t command_pid;
	int64_t start_ns;
	int64_t end_ns;	       /* once it has stopped */
	int64_t kept_since_ns; /* nothing earlier will be saved */
	int64_t cpu_before_ns;
	uint64_t lost_events;
};

typedef bool page_taker(void *owner, unsigned cpu, const uint8_t *page);

/* Refuses a name that is taken. Close the recording whether or not this succeeds. */
bool recording_open(struct recording *recording, struct error *err);
/* Turns tracing on, and starts the command. */
bool recording_start(struct recording *recording, struct error *err);
/* Waits for more events. False when it is time to stop. */
bool recording_wait(struct recording *recording);
/* Passes on what the kernel has. False if the taker has refused a page. */
bool recording_drain(struct recording *recording, page_taker *take, void *owner);
/* Turns tracing off, takes a last look at the threads, and ends the command. */
void recording_stop(struct recording *recording);
/* How long it took, what was lost and what it cost. */
void recording_report(const struct recording *recording, const char *verb);
/* From here on, a signal ends the program. */
void recording_close(struct recording *recording);

/* `number` is that of a catch among several, or 0. */
bool recording_open_file(struct recording *recording, unsigned number, struct error *err);
bool recording_commit_file(struct recording *recording, struct error *err);
/* Asks the question of the file. */
enum status recording_analyse(struct recording *recording, struct question question,
			      report_writer *report);

/* record_all.c */
enum status record_all(struct recording *recording, struct error *err);
/* record_watch.c: the flight recorder of record --until. */
enum status record_watch(struct recording *recording, struct error *err);
