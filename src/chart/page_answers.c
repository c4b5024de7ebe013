/* The answers that a file holds, as JSON by their questions. All cores work on them. */
#include "base/workers.h"
#include "chart/page.h"

#include <inttypes.h>
#include <pthread.h>

#define ANSWER_LIMIT 20000
#define ANSWER_BYTES ((size_t)16 << 20)
/*
 * These count searches of the history. One answer takes thousands of them if thousands of threads
 * share a CPU. A file without full detail is already slow to write, so it gets only ANSWER_WORK.
 */
#define ANSWER_WORK 3000000
#define ANSWER_WORK_PER_EVENT 15
#define WORKER_LIMIT 4

/* A stretch of a thread, as page_question_at() takes it. */
struct asked {
	int64_t start_ns;
	int64_t end_ns;
	uint32_t thread;
	uint32_t round_track; /* plus one, if it is a round */
	int64_t weight;	      /* the heaviest are answered first */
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
	/* A round's answer searches the history itself, and not a view of it. */
	pthread_mutex_lock(&answerer->cache_lock);
	if (job->asked.round_track)
		job->question = page_question_of_round(
			&answerer->viewer->chart, job->asked.round_track - 1,
			(struct time_range){ job->asked.start_ns, job->asked.end_ns });
	else
		job->question = page_question_at(&answerer->viewer->chart, job->asked.thread,
						 job->asked.start_ns, job->asked.end_ns - 1);
	pthread_mutex_unlock(&answerer->cache_lock);
	return true;
}

static void answer(void *owner, size_t slot, unsigned worker)
{
	struct answerer *answerer = owner;
	struct answer_job *job = &answerer->jobs[slot];
	const bool is_serial = page_question_is_serial(&job->question);
	const struct history *history =
		is_serial ? answerer->viewer->chart.history : &answerer->views[worker];
	struct store *rounds =
		job->asked.round_track ? answerer->viewer->session->selection.rounds->store : NULL;

	job->answer.count = 0;
	if (is_serial)
		pthread_mutex_lock(&answerer->cache_lock);
	history_restart_work(history);
	if (rounds)
		store_restart_work(rounds);
	page_write_answer(&job->answer, answerer->viewer, history, &job->question);
	/* What the cache spares depends on the order of the answers. */
	job->work = job->question.rank ? 0 : history_work(history);
	job->work += rounds ? store_work(rounds) : 0;
	if (is_serial)
		pthread_mutex_unlock(&answerer->cache_lock);
}

static void add_answer(void *owner, size_t slot)
{
	struct answerer *answerer = owner;
	const struct answer_job *job = &answerer->jobs[slot];
	int64_t origin_ns = answerer->viewer->chart.whole.start_ns;
	struct text *out = &answerer->chunks->text;

	if (answerer->is_full)
		return;
	text_printf(out, "%s\"%s%u %" PRId64, answerer->bytes ? "," : "",
		    job->asked.round_track ? "round " : "", job->asked.thread,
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
	const struct history *history = answerer->viewer->chart.history;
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
	struct chart_tracks *tracks = &answerer->viewer->chart.tracks;
	bool is_state = kind_is_in(interval->kind, KINDS_OF_STATES);
	struct asked asked = { is_state ? TIME_NONE : interval->start_ns, interval->end_ns,
			       interval->thread };

	if (kind_is_in(interval->kind, KINDS_OF_ROUNDS) &&
	    chart_find_track(tracks, chart_key_of(tracks, interval), &asked.round_track))
		asked.round_track++;
	else if (!is_state && !kind_is_in(interval->kind, KINDS_OF_CALLS | KINDS_OF_LOCKS |
								  KIND_BIT(KIND_TRANSACTION)))
		return;
	if (interval->thread)
		ARRAY_PUSH(&answerer->asked, asked);
}

/* The heaviest of the segments that the file has one by one. */
struct candidates {
	struct piece_taker taker;
	struct answerer *answerer;
	const struct track_key *key;
	uint32_t track;
	int64_t floor;
};

static int compare_weights(const void *a, const void *b)
{
	const struct asked *left = a;
	const struct asked *right = b;

	return COMPARE(right->weight, left->weight)		?:
		       COMPARE(left->end_ns, right->end_ns)	?:
		       COMPARE(left->thread, right->thread)	?:
		       COMPARE(left->start_ns, right->start_ns) ?:
		       COMPARE(left->round_track, right->round_track);
}

static void keep_heaviest(struct candidates *candidates)
{
	struct answerer *answerer = candidates->answerer;

	ARRAY_SORT(&answerer->asked, compare_weights);
	if (answerer->asked.count < ANSWER_LIMIT)
		return;
	answerer->asked.count = ANSWER_LIMIT;
	candidates->floor = answerer->asked.items[ANSWER_LIMIT - 1].weight;
}

/* Waits, blocks and late rounds go before all else, however long that is. */
static void add_candidate(struct piece_taker *taker, const struct segment *segment,
			  const struct summary_node *node)
{
	struct candidates *candidates = (struct candidates *)taker;
	enum track_type type = candidates->key->type;

	(void)node;
	if (!segment || (type == TRACK_TYPE_STATES && segment->kind == SEGMENT_STATE_BUSY))
		return;
	bool is_urgent = segment->kind == SEGMENT_STATE_BLOCKED ||
			 summary_node_of(segment, LONGEST_WAIT).longest_length_ns;
	bool is_call = type == TRACK_TYPE_FUNCTIONS || type == TRACK_TYPE_SLICES;
	struct asked asked = {
		type == TRACK_TYPE_STATES ? TIME_NONE :
					    segment->start_ns - (is_call ? segment->amount : 0),
		segment->end_ns,
		type == TRACK_TYPE_LOCK ? segment->who : candidates->key->subject,
		track_type_is_of_rounds(type) ? candidates->track + 1 : 0,
		segment->end_ns - segment->start_ns - (is_urgent ? 0 : INT64_MAX),
	};
	if (asked.weight < candidates->floor)
		return;
	ARRAY_PUSH(&candidates->answerer->asked, asked);
	if (candidates->answerer->asked.count == (size_t)2 * ANSWER_LIMIT)
		keep_heaviest(candidates);
}

/* A round's answer searches its thread's whole history, which is too slow on a large trace. */
static bool has_answers(enum track_type type, bool is_whole)
{
	return type == TRACK_TYPE_STATES || type == TRACK_TYPE_FUNCTIONS ||
	       type == TRACK_TYPE_SLICES || type == TRACK_TYPE_BINDER || type == TRACK_TYPE_LOCK ||
	       (track_type_is_of_rounds(type) && (is_whole || type != TRACK_TYPE_ROUNDS));
}

static void ask_heaviest(struct answerer *answerer, const struct grain *grain, bool is_whole)
{
	struct chart_tracks *tracks = &answerer->viewer->chart.tracks;
	struct candidates candidates = { { add_candidate }, answerer, .floor = INT64_MIN };

	for (; candidates.track < tracks->keys.count; candidates.track++) {
		candidates.key = &tracks->keys.items[candidates.track];
		if (has_answers(candidates.key->type, is_whole))
			track_list_pieces(tracks->tracks, candidates.track,
					  (struct time_range){ 0, INT64_MAX }, grain,
					  &candidates.taker);
	}
	keep_heaviest(&candidates);
}

/* What the side panel lists is kept apart, so that the page opens quickly. */
void page_add_answers(struct chunk_writer *chunks, struct viewer *viewer, const struct grain *grain,
		      bool is_whole)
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
	ask_heaviest(answerer, grain, is_whole);
	write_chunk(answerer, "answers",
		    ANSWER_WORK + (is_whole ? ANSWER_WORK_PER_EVENT *
						      model_survey(viewer->session->model)->events :
					      0));
	for (size_t i = 0; i < COUNT_OF(answerer->jobs); i++)
		text_clear(&answerer->jobs[i].answer);
	free(answerer->asked.items);
	pthread_mutex_destroy(&answerer->cache_lock);
}
