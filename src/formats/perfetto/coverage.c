#include "formats/perfetto/coverage.h"

#define ORDER_LAST UINT32_MAX

/* A sequence's bundles with no drop among them. The first epoch may follow overwritten ones. */
struct epoch {
	int64_t whole_from_ns; /* no bundle before the epoch has a later event; or TIME_LIMIT */
	uint16_t first_cpu;
	bool has_other_cpu;
};

/* One CPU's bundles in one sequence. */
struct chain {
	uint32_t sequence;
	uint16_t cpu;
	struct bundle_claims pending; /* of its empty bundles since the last that had events */
	/* Of its latest bundle, as they are followed in time order: */
	int64_t last_ns; /* TIME_NONE before the first */
	uint32_t order;
	uint32_t epoch;
	int64_t error_after_ns; /* or TIME_NONE */
};

struct noted_bundle {
	struct bundle_claims claims;
	uint32_t chain;
	uint32_t epoch;
};

static const struct bundle_claims no_claims = { TIME_NONE, TIME_NONE };

void coverage_clear(struct coverage *coverage)
{
	KEYED_CLEAR(&coverage->sequences);
	KEYED_CLEAR(&coverage->chains);
	free(coverage->epochs.items);
	free(coverage->bundles.items);
}

static uint64_t chain_key(uint32_t sequence, unsigned cpu)
{
	return (uint64_t)sequence << 32 | cpu;
}

/*
 * What is missing before an epoch was read no later than its first bundle. When that bundle's CPU
 * has its next turn, a later drain has begun, with events that are newer than all of those.
 */
static void extend_epoch(struct coverage *coverage, struct sequence *sequence, uint16_t cpu,
			 const struct run *run)
{
	if (sequence->in_drop || sequence->last_ns == TIME_NONE) {
		sequence->epoch = (uint32_t)coverage->epochs.count;
		ARRAY_PUSH(&coverage->epochs, (struct epoch){ TIME_LIMIT, cpu });
	}
	if (sequence->last_ns == TIME_NONE) {
		sequence->first_epoch = sequence->epoch;
		sequence->lost_start = sequence->in_drop;
	}
	struct epoch *epoch = &coverage->epochs.items[sequence->epoch];
	if (cpu != epoch->first_cpu)
		epoch->has_other_cpu = true;
	else if (epoch->has_other_cpu && epoch->whole_from_ns == TIME_LIMIT)
		epoch->whole_from_ns = run->last_ns;
}

void coverage_add_bundle(struct coverage *coverage, struct sequence *sequence, uint16_t cpu,
			 const struct run *run, struct bundle_claims claims)
{
	uint32_t number = (uint32_t)(sequence - coverage->sequences.items);
	struct chain *chain = KEYED_FIND(&coverage->chains, chain_key(number, cpu));

	if (!chain) {
		chain = KEYED_ADD(&coverage->chains, chain_key(number, cpu));
		*chain = (struct chain){ number, cpu, no_claims, TIME_NONE,
					 .error_after_ns = TIME_NONE };
	}
	claims.after_loss |= chain->pending.after_loss;
	if (!run) {
		claims.after_loss |= claims.error_ns != TIME_NONE;
		chain->pending = claims;
		return;
	}
	chain->pending = no_claims;
	if (cpu < sequence->cpu || sequence->last_ns == TIME_NONE) {
		sequence->drained_ns = sequence->drain_start_ns;
		sequence->drain_start_ns = run->last_ns;
	}
	sequence->cpu = cpu;
	extend_epoch(coverage, sequence, cpu, run);
	sequence->in_drop = sequence->is_flushed = false;
	sequence->first_ns = MIN(sequence->first_ns, run->first_ns);
	sequence->last_ns = MAX(sequence->last_ns, run->last_ns);
	ARRAY_PUSH(&coverage->bundles,
		   (struct noted_bundle){ claims, (uint32_t)(chain - coverage->chains.items),
					  sequence->epoch });
}

/* The event is valid until the next is added. */
static struct event *add_loss(struct coverage *coverage, unsigned cpu, int64_t after_ns,
			      uint32_t order, int64_t until_ns)
{
	struct loss loss = { event_loss(MAX(after_ns, 0), (uint16_t)cpu, 0, LOSS_GAP, 0), order };

	loss.event.lost.until_ns = until_ns;
	loss.event.lost.ends_then = true;
	ARRAY_PUSH(&coverage->losses->gaps, loss);
	return &coverage->losses->gaps.items[coverage->losses->gaps.count - 1].event;
}

static int64_t chain_end(const struct coverage *coverage, const struct chain *chain)
{
	return chain->last_ns != TIME_NONE ?
		       chain->last_ns :
		       coverage->sequences.items[chain->sequence].first_ns - 1;
}

/* Until when events are missing before the first bundle that is left of a CPU, or TIME_NONE. */
static int64_t missing_at_start(const struct coverage *coverage, const struct sequence *sequence,
				const struct bundle_claims *claims, uint32_t epoch)
{
	bool overwritten = sequence->buffers.overwritten && !sequence->says_first;
	bool dropped = sequence->lost_start || epoch != sequence->first_epoch;
	int64_t end_ns = claims->previous_end_ns;

	if (end_ns == TIME_NONE)
		return overwritten || dropped ? coverage->epochs.items[epoch].whole_from_ns :
						TIME_NONE;
	if (overwritten || dropped)
		return end_ns ? end_ns : TIME_NONE;
	if (claims->end_is_of_reading && sequence->buffers.has_stats)
		return TIME_NONE;
	return end_ns > sequence->first_ns ? end_ns : TIME_NONE;
}

/* The same for a bundle that follows the chain's latest. */
static int64_t missing_between(const struct coverage *coverage, const struct chain *chain,
			       const struct bundle_claims *claims, uint32_t epoch)
{
	int64_t end_ns = claims->previous_end_ns;

	/* Another recording starts here. */
	if (!end_ns && !claims->end_is_of_reading)
		return TIME_LIMIT;
	if (epoch == chain->epoch && claims->end_is_of_reading)
		return TIME_NONE;
	if (end_ns > 0)
		return end_ns > chain->last_ns ? end_ns : TIME_NONE;
	return epoch == chain->epoch ? TIME_NONE : coverage->epochs.items[epoch].whole_from_ns;
}

/* Adds what is missing between the chain's latest bundle and one whose first event is then. */
static void bridge(struct coverage *coverage, struct chain *chain,
		   const struct bundle_claims *claims, uint32_t epoch, int64_t next_ns)
{
	const struct sequence *sequence = &coverage->sequences.items[chain->sequence];
	int64_t after_ns = MIN(chain_end(coverage, chain), next_ns);
	int64_t until_ns = chain->last_ns == TIME_NONE ?
				   missing_at_start(coverage, sequence, claims, epoch) :
				   missing_between(coverage, chain, claims, epoch);

	/* The rest of a page is skipped at an error, and nothing tells where that page ended. */
	if (chain->error_after_ns != TIME_NONE) {
		after_ns = MIN(after_ns, chain->error_after_ns);
		until_ns = next_ns;
	}
	if (claims->after_loss)
		until_ns = next_ns;
	if (until_ns != TIME_NONE)
		add_loss(coverage, chain->cpu, after_ns, chain->order + 1, MIN(until_ns, next_ns));
}

static void follow_run(struct coverage *coverage, const struct run *run)
{
	const struct noted_bundle *bundle = &coverage->bundles.items[run->flags];
	struct chain *chain = &coverage->chains.items[bundle->chain];
	struct sequence *sequence = &coverage->sequences.items[chain->sequence];
	int64_t error_ns = bundle->claims.error_ns;

	bridge(coverage, chain, &bundle->claims, bundle->epoch, run->first_ns);
	if (chain->last_ns == TIME_NONE)
		sequence->first_drain_end_ns = MAX(sequence->first_drain_end_ns, run->last_ns);
	chain->error_after_ns =
		error_ns == TIME_NONE ? TIME_NONE : MAX(error_ns - 1, chain_end(coverage, chain));
	chain->last_ns = MAX(chain->last_ns, run->last_ns);
	chain->order = run->order;
	chain->epoch = bundle->epoch;
	coverage->cpu_first_ns[chain->cpu] = MIN(coverage->cpu_first_ns[chain->cpu], run->first_ns);
}

/* Only an empty bundle can state what is missing after a CPU's last event. */
static void end_chain(struct coverage *coverage, struct chain *chain)
{
	const struct sequence *sequence = &coverage->sequences.items[chain->sequence];

	if (sequence->last_ns == TIME_NONE)
		return;
	if (!chain->pending.previous_end_ns)
		chain->pending.previous_end_ns = TIME_NONE;
	bridge(coverage, chain, &chain->pending,
	       chain->last_ns == TIME_NONE ? sequence->first_epoch : sequence->epoch,
	       sequence->last_ns);
}

/* A CPU of which nothing is left was either silent, or had all its bundles overwritten. */
static void add_absent_cpus(struct coverage *coverage, uint32_t number)
{
	const struct sequence *sequence = &coverage->sequences.items[number];

	if (!sequence->has_switches || !sequence->buffers.overwritten || sequence->says_first)
		return;
	int64_t until_ns = coverage->epochs.items[sequence->first_epoch].whole_from_ns;
	if (until_ns == TIME_LIMIT)
		until_ns = sequence->first_drain_end_ns;
	for (unsigned cpu = 0; cpu < coverage->cpus; cpu++)
		if (!KEYED_FIND(&coverage->chains, chain_key(number, cpu)))
			add_loss(coverage, cpu, sequence->first_ns - 1, ORDER_LAST, until_ns);
}

/* A CPU with no event by `logged_by_ns` is passed over: its gap would go back to the start. */
static void add_to_all_cpus(struct coverage *coverage, int64_t logged_by_ns, int64_t after_ns,
			    int64_t until_ns, bool starts_then)
{
	for (unsigned cpu = 0; cpu < coverage->cpus; cpu++)
		if (coverage->cpu_first_ns[cpu] <= logged_by_ns)
			add_loss(coverage, cpu, after_ns, ORDER_LAST, until_ns)->lost.starts_then =
				starts_then;
}

static bool lacks_tail(const struct sequence *sequence)
{
	const struct buffer_report *buffers = &sequence->buffers;

	return sequence->in_drop || (buffers->discarded && buffers->is_certain) ||
	       ((buffers->discarded || buffers->unfinished) && !sequence->is_flushed);
}

static void join(struct coverage *coverage, const struct sequence *earlier,
		 const struct sequence *later)
{
	bool is_other_recording =
		later->state.numbering.recording != earlier->state.numbering.recording;
	int64_t end_ns = MIN(earlier->last_ns, later->last_ns);

	if (later->first_ns > end_ns && (is_other_recording || later->says_dropped))
		add_to_all_cpus(coverage, end_ns, end_ns, later->first_ns,
				is_other_recording && earlier->buffers.has_stats &&
					!lacks_tail(earlier));
	/* Two recordings of the same time give each switch twice, or are of different boots. */
	else if (is_other_recording && later->has_switches)
		add_to_all_cpus(coverage, end_ns, later->first_ns - 1, end_ns, true);
}

static int compare_sequences(const void *a, const void *b)
{
	const struct sequence *left = a;
	const struct sequence *right = b;

	return COMPARE(left->first_ns, right->first_ns) ?:
		       COMPARE(left->state.numbering.recording, right->state.numbering.recording);
}

/* Where some sequences have switches, the others' starts and ends do not bound the trace. */
static void join_sequences(struct coverage *coverage)
{
	const struct sequence *latest = NULL;
	bool needs_switches = false;

	ARRAY_SORT(&coverage->sequences, compare_sequences);
	foreach (sequence, &coverage->sequences)
		needs_switches |= sequence->has_switches;
	foreach (sequence, &coverage->sequences) {
		if (sequence->last_ns == TIME_NONE || sequence->has_switches != needs_switches)
			continue;
		if (latest)
			join(coverage, latest, sequence);
		if (!latest || sequence->last_ns > latest->last_ns)
			latest = sequence;
	}
	coverage->losses->lacks_tail = latest && lacks_tail(latest);
	coverage->losses->drained_ns = latest ? latest->drained_ns : 0;
}

static int compare_losses(const void *a, const void *b)
{
	const struct loss *left = a;
	const struct loss *right = b;

	return COMPARE(left->event.time_ns, right->event.time_ns) ?:
		       COMPARE(left->order, right->order)	  ?:
		       COMPARE(left->event.cpu, right->event.cpu);
}

void coverage_find_losses(struct coverage *coverage, struct runs *runs, unsigned cpus,
			  struct losses *losses)
{
	coverage->losses = losses;
	coverage->cpus = cpus;
	for (unsigned cpu = 0; cpu < CPU_LIMIT; cpu++)
		coverage->cpu_first_ns[cpu] = TIME_LIMIT;
	/* Bundles may be out of order, so their times settle ties. A loss fits between any two. */
	for (uint32_t i = 0; i < runs->all.count; i++) {
		runs->all.items[i].order = 2 * i + 2;
		follow_run(coverage, &runs->all.items[i]);
	}
	foreach (chain, &coverage->chains)
		end_chain(coverage, chain);
	for (uint32_t i = 0; i < coverage->sequences.count; i++)
		add_absent_cpus(coverage, i);
	join_sequences(coverage);
	ARRAY_SORT(&losses->gaps, compare_losses);
}
