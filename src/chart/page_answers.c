/* The answers that a file holds, as JSON by their questions. All cores work on them. */
#include "base/workers.h"
#include "chart/page.h"

#include <inttypes.h>
#include <pthread.h>

#define ANSWER_LIMIT 20000
#define ANSWER_BYTES ((size_t)16 << 20)
/* One answer takes thousands of searches where thousands of threads share a CPU. */
#define ANSWER_WORK 5000000
#define WORKER_LIMIT 4

/* A stretch of a thread, as page_question_at() takes it. */
struct asked {
	int64_t start_ns;
	int64_t end_ns;
	uint32_t thread;
};

struct answer_job {
	struct asked asked;
	struct page_question question;
	struct text answer;
	uint64_t work;
};

struct answerer {
	struct chunk_writer *chunks;
	struct viewer *viewer;
	ARRAY(struct asked) asked;
	size_t claimed;
	size_t bytes;
	uint64_t work;
	uint64_t work_limit;
	_Atomic bool is_full;
	pthread_mutex_t cache_lock;
	struct history views[WORKER_LIMIT];
	struct answer_job jobs[WORKER_LIMIT * SLOTS_PER_WORKER];
};

static bool claim(void *owner, size_t slot)
{
	struct answerer *answerer = owner;
	struct answer_job *job = &answerer->jobs[slot];

	if (answerer->is_full || answerer->claimed == answerer->asked.count)
		return false;
	job->asked = answerer->asked.items[answerer->claimed++];
	job->question = page_question_at(&answerer->viewer->chart, job->asked.thread,
					 job->asked.start_ns, job->asked.end_ns - 1);
	return true;
}

static void answer(void *owner, size_t slot, unsigned worker)
{
	struct answerer *answerer = owner;
	struct answer_job *job = &answerer->jobs[slot];
	const struct history *view = &answerer->views[worker];

	job->answer.count = 0;
	history_restart_work(view);
	if (job->question.is_ranked)
		pthread_mutex_lock(&answerer->cache_lock);
	page_write_answer(&job->answer, answerer->viewer, view, &job->question);
	if (job->question.is_ranked)
		pthread_mutex_unlock(&answerer->cache_lock);
	/* What the cache spares depends on the order of the answers. */
	job->work = job->question.is_ranked ? 0 : history_work(view);
}

static void add_answer(void *owner, size_t slot)
{
	struct answerer *answerer = owner;
	const struct answer_job *job = &answerer->jobs[slot];
	int64_t origin_ns = answerer->viewer->chart.whole.start_ns;
	struct text *out = &answerer->chunks->text;

	if (answerer->is_full)
		return;
	text_printf(out, "%s\"%u %" PRId64, answerer->bytes ? "," : "", job->asked.thread,
		    job->asked.end_ns - 1 - origin_ns);
	if (job->asked.start_ns != TIME_NONE)
		text_printf(out, " %" PRId64, job->asked.start_ns - origin_ns);
	text_add(out, "\":");
	text_add_span(out, text_span(&job->answer));
	chunk_drain(answerer->chunks);
	answerer->bytes += job->answer.count;
	answerer->work += job->work;
	answerer->is_full =
		answerer->bytes >= ANSWER_BYTES || answerer->work >= answerer->work_limit;
}

/* Answers what has been asked, in order, until the chunk is full. */
static void write_chunk(struct answerer *answerer, const char *name, uint64_t work_limit)
{
	const struct history *history = &answerer->viewer->chart.delays.history;
	unsigned workers = MIN(model_jobs(history->model), WORKER_LIMIT);

	answerer->claimed = answerer->bytes = answerer->work = 0;
	answerer->work_limit = work_limit;
	answerer->is_full = false;
	for (unsigned i = 0; i < workers; i++)
		history_open_view(&answerer->views[i], history);
	chunk_begin(answerer->chunks, name, false);
	text_add_char(&answerer->chunks->text, '{');
	workers_run(&(struct work_plan){ answerer, workers, claim, answer, add_answer });
	text_add_char(&answerer->chunks->text, '}');
	chunk_end(answerer->chunks);
	for (unsigned i = 0; i < workers; i++)
		history_close_view(&answerer->views[i]);
	answerer->asked.count = 0;
}

static void ask_listed(struct answerer *answerer, const struct interval *interval)
{
	bool is_call = kind_is_in(interval->kind, KINDS_OF_CALLS);

	if (interval->thread && (is_call || kind_is_in(interval->kind, KINDS_OF_STATES)))
		ARRAY_PUSH(&answerer->asked,
			   (struct asked){ is_call ? interval->start_ns : TIME_NONE,
					   interval->end_ns, interval->thread });
}

/* The longest of the waits and blocks that the file has one by one. */
struct candidates {
	struct piece_taker taker;
	uint32_t thread;
	int64_t floor_ns;
	struct delay_list all;
};

static void keep_longest(struct candidates *candidates)
{
	ARRAY_SORT(&candidates->all, delays_compare);
	if (candidates->all.count < ANSWER_LIMIT)
		return;
	candidates->all.count = ANSWER_LIMIT;
	candidates->floor_ns = candidates->all.items[ANSWER_LIMIT - 1].waiting_ns;
}

static void add_candidate(struct piece_taker *taker, const struct segment *segment,
			  const struct summary_node *node)
{
	struct candidates *candidates = (struct candidates *)taker;

	(void)node;
	if (!segment || segment->end_ns - segment->start_ns < candidates->floor_ns ||
	    (segment->kind != SEGMENT_STATE_BLOCKED &&
	     !summary_node_of(segment, LONGEST_WAIT).longest_length_ns))
		return;
	ARRAY_PUSH(&candidates->all,
		   (struct delay){ segment->start_ns, segment->end_ns,
				   segment->end_ns - segment->start_ns, candidates->thread });
	if (candidates->all.count == (size_t)2 * ANSWER_LIMIT)
		keep_longest(candidates);
}

static void ask_longest(struct answerer *answerer, const struct grain *grain)
{
	struct chart_tracks *tracks = &answerer->viewer->chart.tracks;
	struct candidates candidates = { { add_candidate } };

	for (uint32_t track = 0; track < tracks->keys.count; track++) {
		candidates.thread = tracks->keys.items[track].subject;
		if (tracks->keys.items[track].type == TRACK_TYPE_STATES)
			track_list_pieces(tracks->tracks, track,
					  (struct time_range){ 0, INT64_MAX }, grain,
					  &candidates.taker);
	}
	keep_longest(&candidates);
	foreach (delay, &candidates.all)
		ARRAY_PUSH(&answerer->asked,
			   (struct asked){ TIME_NONE, delay->end_ns, delay->thread });
	free(candidates.all.items);
}

/* What the side panel lists is kept apart, so that the page opens quickly. */
void page_add_answers(struct chunk_writer *chunks, struct viewer *viewer, const struct grain *grain)
{
	AUTO_FREE struct answerer *answerer = NEW(struct answerer);

	answerer->chunks = chunks;
	answerer->viewer = viewer;
	pthread_mutex_init(&answerer->cache_lock, NULL);
	foreach (interval, &viewer->chart.worst)
		ask_listed(answerer, interval);
	foreach (interval, &viewer->chart.longest)
		ask_listed(answerer, interval);
	write_chunk(answerer, "listed", UINT64_MAX);
	ask_longest(answerer, grain);
	write_chunk(answerer, "answers", ANSWER_WORK);
	for (size_t i = 0; i < COUNT_OF(answerer->jobs); i++)
		text_clear(&answerer->jobs[i].answer);
	free(answerer->asked.items);
	pthread_mutex_destroy(&answerer->cache_lock);
}
