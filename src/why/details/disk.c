/* The path slept until a disk had done a request: a major page fault, or any other. */
#include "why/details/detail.h"

/* The bytes that one thread had the disk transfer. */
struct load {
	uint32_t thread;
	uint64_t bytes;
	uint64_t written;
};

/* The requests that ended while the path slept on the disk. */
struct disk_use {
	struct part_taker taker;
	const struct inquiry *inquiry;
	struct map on_path; /* threads */
	int64_t blocked_ns;
	int64_t told_ns; /* the requests up to then have been counted */
	uint64_t sleeps;
	struct {
		uint64_t bytes;
		uint64_t by_operation[DISK_DISCARD + 1];
		int64_t queued_ns;
		int64_t service_ns;
		uint64_t count;
	} own;
	uint64_t other_bytes;
	KEYED_ARRAY(struct load) others; /* by thread */
};

static void disk_use_clear(struct disk_use *use)
{
	map_clear(&use->on_path);
	KEYED_CLEAR(&use->others);
}

static void add_request(struct disk_use *use, const struct segment *request,
			const struct segment *service)
{
	uint64_t bytes = (uint64_t)service->who * SECTOR_SIZE;

	if (map_get(&use->on_path, request->who)) {
		use->own.bytes += bytes;
		use->own.by_operation[MIN(request->kind, DISK_DISCARD)]++;
		use->own.queued_ns =
			add_saturating(use->own.queued_ns, request->amount - service->amount);
		use->own.service_ns = add_saturating(use->own.service_ns, service->amount);
		use->own.count++;
	} else if (request->who) {
		struct load *load = KEYED_FIND_OR_ADD(&use->others, request->who);

		*load = (struct load){ request->who, load->bytes + bytes,
				       load->written + (request->kind == DISK_WRITE ? bytes : 0) };
		use->other_bytes += bytes;
	}
}

static void add_requests(struct disk_use *use, int64_t start_ns, int64_t end_ns)
{
	const struct history *history = use->inquiry->history;
	const struct part *main = use->inquiry->part;
	struct segment request;
	struct segment service;

	for (use->told_ns = MAX(use->told_ns, start_ns);
	     main->disk_name &&
	     history_within(history, TRACK_REQUESTS, main->disk, use->told_ns, end_ns, &request) &&
	     history_at(history, TRACK_SERVICES, main->disk, request.start_ns, &service);
	     use->told_ns = request.end_ns)
		add_request(use, &request, &service);
}

static void take_part(struct part_taker *taker, const struct part *part)
{
	struct disk_use *use = (struct disk_use *)taker;
	const struct part *main = use->inquiry->part;
	struct segment wake;

	if (part->cause != &blocked_cause || part->disk_name != main->disk_name ||
	    part->thread != main->thread ||
	    (!main->disk_name && part->blocked_in != main->blocked_in))
		return;
	use->blocked_ns += part->end_ns - part->start_ns;
	use->sleeps++;
	/* A completion's softirq counts as the end of the sleep from when it was raised. */
	add_requests(use, part->start_ns,
		     history_within(use->inquiry->history, TRACK_DISK_WAKES, part->thread,
				    part->end_ns, part->end_ns + NS_PER_MS, &wake) ?
			     wake.end_ns :
			     part->end_ns);
}

static void disk_use_init(struct disk_use *use, const struct inquiry *inquiry)
{
	*use = (struct disk_use){ { take_part }, inquiry };
	map_put(&use->on_path, inquiry->diagnosis->delay.thread, 1);
	/* Over many sleeps, the path brushes against every user of a shared journal. */
	foreach (total, &inquiry->diagnosis->totals)
		if (total->total_ns >= inquiry->diagnosis->main->total_ns / 10)
			map_put(&use->on_path, total->longest.thread, 1);
}

static void measure(struct disk_use *use, const struct inquiry *inquiry)
{
	disk_use_init(use, inquiry);
	path_walk(inquiry->history, &inquiry->diagnosis->delay, inquiry->diagnosis->detail,
		  &use->taker);
}

/* The thread that had most of its bytes ahead, if others had more than the path itself. */
static const struct load *heaviest_other(const struct disk_use *use)
{
	const struct load *heaviest = NULL;

	foreach (load, &use->others)
		heaviest = !heaviest || load->bytes > heaviest->bytes ? load : heaviest;
	return use->other_bytes > use->own.bytes ? heaviest : NULL;
}

/* One that was not ahead in the queue can still have filled the device's cache or the journal. */
static void mention_other_user(const struct inquiry *inquiry, struct insight *insight)
{
	SCOPED(disk_use) use;

	disk_use_init(&use, inquiry);
	add_requests(&use, inquiry->diagnosis->delay.start_ns, inquiry->diagnosis->delay.end_ns);
	const struct load *other = heaviest_other(&use);
	if (!other)
		return;
	insight->other_user = other->thread;
	insight->sentence = label_printf(
		inquiry->model, "%s also %s that disk in that time: %s, against %s for this work.",
		thread_label(inquiry->model, other->thread),
		other->written > other->bytes / 2 ? "wrote to" : "read from",
		PHRASE(units_bytes, other->bytes), PHRASE(units_bytes, use.own.bytes));
}

/* Appends the disk and who was ahead on it, and gives the insight what follows from those. */
static void describe_use(const struct disk_use *use, struct text *words, struct insight *insight)
{
	const struct model *model = use->inquiry->model;
	const struct load *other = heaviest_other(use);

	insight->resource = model_name(model, use->inquiry->part->disk_name);
	text_printf(words, "%s%s", insight->resource ? "disk " : "a disk", insight->resource ?: "");
	if (other)
		text_printf(words, " behind %s from %s", PHRASE(units_bytes, other->bytes),
			    thread_label(model, other->thread));
	if (other && other->bytes < use->other_bytes / 4 * 3)
		text_printf(words, " and %s from others",
			    PHRASE(units_bytes, use->other_bytes - other->bytes));
	insight->activity = label_printf(model, "%s", text_string(words));
	insight->activity_ns = use->blocked_ns;
	insight_blame(insight, other ? other->thread : use->inquiry->part->thread);
	if (other)
		insight->other_user = other->thread;
	else
		mention_other_user(use->inquiry, insight);
	if (use->own.count)
		insight->note = label_printf(
			model, "The %s that it waited for spent %s queued and %s in service.",
			COUNT_OF_TEXT(use->own.count, "request", "requests"),
			DURATION_TEXT(use->own.queued_ns), DURATION_TEXT(use->own.service_ns));
	if (!insight->resource)
		insight->missing_events = "block_bio_queue, block_rq_issue and block_rq_complete, "
					  "for the disk and its other users";
}

/* Without block events, a stack proves it, and the name of the waking interrupt suggests it. */
static bool waits_for_disk(const struct inquiry *inquiry, struct insight *insight)
{
	static const char *const handlers[] = { "BLOCK", "nvme",   "-req.",   "ahci",	 "ata_",
						"mmc",	 "ufshcd", "mpt3sas", "megasas", NULL };
	const struct part *part = inquiry->part;
	const char *waker =
		actor_is_handler(part->by) ? model_name(inquiry->model, actor_id(part->by)) : NULL;

	if (part->disk_name ||
	    inquiry_stack_has(inquiry, (const char *const[]){ "*io_schedule*",
							      "balance_dirty_pages*", NULL }))
		return true;
	insight->is_likely |= waker && span_has_any(span_of(waker), handlers);
	return insight->is_likely;
}

static bool examine_fault(const struct inquiry *inquiry, struct insight *insight)
{
	static const char *const faults[] = { "*filemap_fault*", "do_swap_page", "*do_fault",
					      "*handle_mm_fault", NULL };
	SCOPED(text) words = { 0 };

	if (!inquiry_stack_has(inquiry, faults) || !waits_for_disk(inquiry, insight))
		return false;
	SCOPED(disk_use) use;
	measure(&use, inquiry);
	text_printf(&words, "in %s, reading from ",
		    COUNT_OF_TEXT(use.sleeps, "major page fault", "major page faults"));
	describe_use(&use, &words, insight);
	insight->remedy =
		inquiry_stack_has(inquiry, (const char *const[]){ "do_swap_page", NULL }) ?
			"Lock its memory (mlockall), so that none is swapped out." :
			"Read those pages beforehand and keep them in memory: MAP_POPULATE, and "
			"mlock or mlockall.";
	return true;
}

static const char *verb_of(const struct disk_use *use, const struct insight *insight)
{
	const uint64_t *counts = use->own.by_operation;

	if (insight->is_likely)
		return "likely waiting for ";
	if (counts[DISK_READ] && counts[DISK_READ] == use->own.count)
		return "reading from ";
	return counts[DISK_WRITE] + counts[DISK_FLUSH] > counts[DISK_READ] ? "writing to " :
									     "waiting for ";
}

static const char *choose_remedy(const struct inquiry *inquiry, const struct load *other)
{
	const struct model *model = inquiry->model;

	if (inquiry_stack_has(inquiry, (const char *const[]){ "balance_dirty_pages*", NULL }))
		return "It writes faster than the disk does: write less, or do the writing in "
		       "another thread.";
	if (!other)
		return "Take the I/O off this path, as with a thread of its own, or use a faster "
		       "disk.";
	if (thread_is_housekeeping(model, model_thread(model, other->thread)))
		return "That is writeback of dirty pages: make its bursts smaller with "
		       "vm.dirty_background_bytes, or give the writer another disk.";
	return label_printf(model, "Move %s to another disk, or limit it with its cgroup's %s.",
			    thread_label(model, other->thread),
			    kernel_is_before(model, 4, 19) ? "blkio.throttle.write_bps_device" :
							     "io.max or io.latency");
}

static bool examine_disk(const struct inquiry *inquiry, struct insight *insight)
{
	SCOPED(text) words = { 0 };

	if (!waits_for_disk(inquiry, insight))
		return false;
	SCOPED(disk_use) use;
	measure(&use, inquiry);
	text_add(&words, verb_of(&use, insight));
	describe_use(&use, &words, insight);
	insight->remedy = choose_remedy(inquiry, heaviest_other(&use));
	return true;
}

const struct cause_detail page_fault_detail = { "page-fault", &blocked_cause, examine_fault };
const struct cause_detail disk_detail = { "disk", &blocked_cause, examine_disk };
