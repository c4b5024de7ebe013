/* Goes through all tracks of one sort. Workers read and unpack blocks ahead of their turn. */
#include "timeline/store.h"
#include "timeline/store_parts.h"

#define BLOCKS_OF_A_JOB 128
/* More would only wait for the turn. */
#define SCAN_WORKERS 2

struct place {
	uint32_t id;
	size_t block; /* one past the last is the open one */
};

struct job {
	struct place places[BLOCKS_OF_A_JOB];
	uint32_t counts[BLOCKS_OF_A_JOB];
	size_t count;
	bool has_failed;
	struct segment segments[BLOCKS_OF_A_JOB][BLOCK_SEGMENTS];
};

struct scan {
	struct store *store;
	const struct packed_track *tracks;
	size_t track_count;
	segment_taker *take;
	void *owner;
	struct place next;
	struct job *jobs; /* by slot */
};

static bool claim(void *owner, size_t slot)
{
	struct scan *scan = owner;
	struct job *job = &scan->jobs[slot];

	for (job->count = 0; job->count < BLOCKS_OF_A_JOB && scan->next.id < scan->track_count;) {
		job->places[job->count++] = scan->next;
		if (scan->next.block++ == scan->tracks[scan->next.id].blocks.count)
			scan->next = (struct place){ scan->next.id + 1 };
	}
	return job->count;
}

/* Unpacks the block at that place in the job, and those beside it. Gives their number. */
static size_t unpack_group(const struct scan *scan, struct job *job, size_t first)
{
	const struct packed_track *track = &scan->tracks[job->places[first].id];
	const size_t number = job->places[first].block;
	const struct block *blocks = &track->blocks.items[number];
	struct group group;
	size_t count = store_read_group(scan->store, track, number, &group);

	job->has_failed |= !count;
	count = MIN(count, job->count - first);
	for (size_t i = 0; i < count; i++)
		job->counts[first + i] = unpack(job->segments[first + i],
						group.bytes + (blocks[i].offset - group.offset),
						blocks[i].size, end_before(track, number + i));
	return count;
}

static void work(void *owner, size_t slot, unsigned worker)
{
	const struct scan *scan = owner;
	struct job *job = &scan->jobs[slot];

	(void)worker;
	for (size_t i = 0; i < job->count && !job->has_failed;) {
		const struct packed_track *track = &scan->tracks[job->places[i].id];

		if (job->places[i].block < kept_blocks(track)) {
			i += unpack_group(scan, job, i);
		} else {
			job->counts[i] = unpack_open(track, job->places[i].block, job->segments[i]);
			i++;
		}
	}
}

static void take_turn(void *owner, size_t slot)
{
	const struct scan *scan = owner;
	const struct job *job = &scan->jobs[slot];

	if (job->has_failed)
		store_fail_to_read(scan->store);
	for (size_t i = 0; i < job->count && !job->has_failed; i++)
		if (job->counts[i])
			scan->take(scan->owner, job->places[i].id, job->segments[i],
				   job->counts[i]);
}

void store_scan(struct store *store, unsigned sort, unsigned jobs, segment_taker *take, void *owner)
{
	unsigned workers = store->written && jobs > 1 ? SCAN_WORKERS : 1;
	struct scan scan = { store,
			     store->sorts[sort].items,
			     store->sorts[sort].count,
			     take,
			     owner,
			     .jobs = alloc_zeroed((size_t)workers * SLOTS_PER_WORKER,
						  sizeof(struct job)) };

	if (!error_is_set(&store->failure))
		workers_run(&(struct work_plan){ &scan, workers, claim, work, take_turn });
	free(scan.jobs);
}
