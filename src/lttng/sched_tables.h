/* The tables of lttng-analyses' sched commands, and the two forms that they are written in. */
#pragma once

#include "aggregate/hist.h"
#include "aggregate/stats.h"
#include "output/output.h"

enum sched_table { TABLE_LOG, TABLE_TOP, TABLE_TOTAL, TABLE_PER_TID, TABLE_PER_PRIO };

struct sched_process {
	const char *name; /* NULL for nobody */
	int32_t tid;	  /* TID_NONE for a handler */
	int32_t pid;
};

/* Priorities here are on LTTng's scale. */
struct sched_latency {
	int64_t wake_ns;
	int64_t switch_ns;
	int prio;
	int cpu;
	struct sched_process wakee;
	struct sched_process waker;
};

struct sched_stats {
	struct figures figures;
	struct sched_process wakee;
	int prio;
	const char *prios;
};

struct sched_freq {
	char label[32]; /* "TID: 20", or empty for the total */
	const struct hist *hist;
	uint32_t group;
	struct linear_scale scale;
};

struct sched_writer {
	struct output *out;
	const struct sched_form *form;
	bool with_dates;
	bool series;	  /* the freq tables of one grouping are merged, where the form can */
	int64_t start_ns; /* of the window */
	int64_t end_ns;
	enum sched_table table;
	uint64_t tables;
	uint64_t rows;
};

/* A table is opened only if it has rows. */
struct sched_form {
	void (*open_window)(struct sched_writer *writer);
	void (*open_table)(struct sched_writer *writer);
	void (*latency)(struct sched_writer *writer, const struct sched_latency *row);
	void (*stats)(struct sched_writer *writer, const struct sched_stats *row);
	void (*close_table)(struct sched_writer *writer);
	void (*freqs)(struct sched_writer *writer, const struct sched_freq *freqs, size_t count);
	void (*finish)(struct sched_writer *writer);
};

extern const struct sched_form sched_text_form;
extern const struct sched_form sched_lami_form;

extern const char *const sched_table_titles[];
double sched_freq_edge(const struct sched_freq *freq, size_t bucket);

static inline uint64_t sched_freq_count(const struct sched_freq *freq, size_t bucket)
{
	return hist_bucket(freq->hist, freq->group, (uint32_t)bucket).count;
}

/* Zeroed at first. */
struct lami_progress {
	float written;
	float pass_start;
	float pass_done;
};

/* Progress lines come before the answer. `done` is the share of the current pass. */
void lami_write_progress(struct lami_progress *progress, struct output *out, float done);
void lami_end_progress(struct output *out);
void lami_write_metadata(struct text *out);
void lami_write_error(struct text *out, const char *message);
