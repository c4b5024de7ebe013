/* Requests to disks, from when a thread queued their first bio until the device completed them. */
#include "model/state.h"

/* Bios of stacked devices, and those that are merged, may never meet a request. */
#define BIO_SLOTS 16384
#define LARGE_BIOS_KEPT 64
/* Without completions on record, the oldest requests of a device are forgotten past this. */
#define REQUEST_LIMIT 4096
/* A thread that completes a request wakes its waiter within this time. */
#define COMPLETION_TO_WAKE_NS NS_PER_MS

/* A bio, or a request. */
struct transfer {
	uint64_t sector;
	int64_t queued_ns;
	int64_t issued_ns; /* TIME_NONE while it is queued */
	uint32_t sectors;
	uint32_t done; /* of those */
	uint32_t device;
	uint32_t thread;
	name_id comm;
	uint8_t operation;
	bool is_used;
};

struct disk {
	name_id name;
	ARRAY(struct transfer) requests; /* from the oldest */
	size_t first;			 /* the ones before it are over */
	size_t queued;			 /* how many are not issued */
	int64_t overtaken_ns;		 /* the latest issue of a request that has completed */
	int64_t told_ns;		 /* each clue needs a time of its own */
};

struct completion {
	int64_t time_ns;
	uint32_t disk; /* its number, plus one */
	actor handler;
};

struct disks {
	KEYED_ARRAY(struct disk) all; /* by device */
	struct transfer *bios;	      /* by a hash of where they start */
	struct transfer large_bios[LARGE_BIOS_KEPT];
	size_t large_count;
	ARRAY(struct completion) cpus; /* the latest of each */
};

static void clear_disks(void *state)
{
	struct disks *disks = state;

	foreach (disk, &disks->all)
		free(disk->requests.items);
	KEYED_CLEAR(&disks->all);
	free(disks->bios);
	free(disks->cpus.items);
}

static void forget_transfers(struct model *model, unsigned cpu)
{
	struct disks *disks = tracker_state(model, TRACKER_disk);

	(void)cpu; /* any CPU may complete a request */
	foreach (disk, &disks->all) {
		leave_out_unknown(model, KIND_BIT(KIND_REQUEST), model->now_ns,
				  disk->requests.count - disk->first);
		disk->requests.count = disk->first = disk->queued = 0;
	}
}

static struct disk *disk_of(struct model *model, uint32_t device)
{
	struct disks *disks = tracker_state(model, TRACKER_disk);
	struct disk *disk = KEYED_FIND_OR_ADD(&disks->all, device);
	SCOPED(text) numbers = { 0 };

	if (disk->name)
		return disk;
	text_printf(&numbers, "%u:%u", device >> DEVICE_MINOR_BITS,
		    device % (1U << DEVICE_MINOR_BITS));
	const char *name =
		machine_fact(model->source->info->machine, "disk %s", text_string(&numbers));
	disk->name = names_intern(model->names, name ? span_of(name) : text_span(&numbers));
	return disk;
}

/* The kernel gives letters, such as "FWS" for a write after a flush. LTTng gives bits. */
static enum disk_operation operation_of(const struct model *model, const struct event *event)
{
	struct span letters = span_of(names_text(model->names, event->name) ?: "");
	uint64_t bits = 0;

	if (!event->resource.amount)
		return DISK_FLUSH;
	if (span_take_number(&letters, &bits))
		return (bits & 2) ? DISK_DISCARD : (bits & 1) ? DISK_WRITE : DISK_READ;
	span_take(&letters, "F");
	return span_starts(letters, "W") ? DISK_WRITE :
	       span_starts(letters, "R") ? DISK_READ :
	       span_starts(letters, "D") ? DISK_DISCARD :
					   DISK_OTHER;
}

/* A flush has no sectors, and kernels differ in the place that they give for it. */
static struct transfer transfer_of(struct model *model, const struct event *event)
{
	const struct thread *thread = logging_thread(model, event);
	bool is_own = thread && thread->id && event->context <= CONTEXT_TASK;

	return (struct transfer){ event->resource.amount ? event->resource.id : 0,
				  model->now_ns,
				  TIME_NONE,
				  (uint32_t)event->resource.amount,
				  .device = event->resource.code,
				  is_own ? thread->id : 0,
				  is_own ? thread->comm : NAME_NONE,
				  (uint8_t)operation_of(model, event),
				  true };
}

static struct transfer *bio_slot(struct disks *disks, uint32_t device, uint64_t sector,
				 bool is_empty)
{
	if (!disks->bios)
		disks->bios = alloc_zeroed(BIO_SLOTS, sizeof(*disks->bios));
	return &disks->bios[hash_u64(sector * 2 + is_empty + ((uint64_t)device << 40)) % BIO_SLOTS];
}

static void follow_bio(struct model *model, const struct event *event)
{
	struct disks *disks = tracker_state(model, TRACKER_disk);
	struct transfer bio = transfer_of(model, event);

	*bio_slot(disks, bio.device, bio.sector, !bio.sectors) = bio;
}

static struct transfer take_bio(struct disks *disks, const struct transfer *request,
				uint64_t sector)
{
	struct transfer *slot = bio_slot(disks, request->device, sector, !request->sectors);
	struct transfer bio = *slot;

	if (!bio.is_used || bio.device != request->device || bio.sector != sector ||
	    !bio.sectors != !request->sectors)
		return (struct transfer){ 0 };
	slot->is_used = false;
	return bio;
}

/* A large bio is split into several requests, with no event of its own for the later ones. */
static struct transfer *find_large_bio(struct disks *disks, const struct transfer *request)
{
	for (size_t age = 1; age <= MIN(disks->large_count, LARGE_BIOS_KEPT); age++) {
		struct transfer *bio =
			&disks->large_bios[(disks->large_count - age) % LARGE_BIOS_KEPT];

		if (bio->device == request->device && bio->done < bio->sectors &&
		    request->sector - bio->sector < bio->sectors)
			return bio;
	}
	return NULL;
}

/* Gives the request the time and thread of the oldest bio that it is made of. */
static bool inherit_from_bios(struct model *model, struct transfer *request)
{
	struct disks *disks = tracker_state(model, TRACKER_disk);
	struct transfer oldest = take_bio(disks, request, request->sector);
	struct transfer *large =
		oldest.is_used || !request->sectors ? NULL : find_large_bio(disks, request);
	uint64_t covered = oldest.sectors;

	if (large) {
		oldest = *large;
		covered = large->sector + large->sectors - request->sector;
		large->done += (uint32_t)MIN(covered, request->sectors);
	}
	for (struct transfer bio = oldest; bio.is_used && covered < request->sectors;
	     covered += bio.sectors) {
		bio = take_bio(disks, request, request->sector + covered);
		oldest = bio.is_used && bio.queued_ns < oldest.queued_ns ? bio : oldest;
	}
	if (!large && oldest.sectors > request->sectors) {
		oldest.done = request->sectors;
		disks->large_bios[disks->large_count++ % LARGE_BIOS_KEPT] = oldest;
	}
	if (!oldest.is_used || tracker_has_gap_since(model, oldest.queued_ns))
		return false;
	request->queued_ns = oldest.queued_ns;
	request->thread = oldest.thread;
	request->comm = oldest.comm;
	return true;
}

static void remove_request(struct disk *disk, struct transfer *request)
{
	struct transfer *first = disk->requests.items + disk->first++;

	disk->queued -= request->issued_ns == TIME_NONE;
	memmove(first + 1, first, (size_t)(request - first) * sizeof(*first));
}

static void add_request(struct disk *disk, struct transfer request)
{
	if (disk->requests.count - disk->first == REQUEST_LIMIT)
		remove_request(disk, disk->requests.items + disk->first);
	if (disk->first > disk->requests.count / 2) {
		disk->requests.count -= disk->first;
		memmove(disk->requests.items, disk->requests.items + disk->first,
			disk->requests.count * sizeof(request));
		disk->first = 0;
	}
	disk->queued += request.issued_ns == TIME_NONE;
	ARRAY_PUSH(&disk->requests, request);
}

static void follow_insert(struct model *model, const struct event *event)
{
	struct disk *disk = disk_of(model, event->resource.code);
	struct transfer request = transfer_of(model, event);

	/* One that the driver has sent back is inserted again. */
	for (size_t i = disk->requests.count; disk->queued && i-- > disk->first;)
		if (disk->requests.items[i].issued_ns == TIME_NONE &&
		    disk->requests.items[i].sector == request.sector && request.sectors)
			return;
	inherit_from_bios(model, &request);
	add_request(disk, request);
}

/* A write that needed a flush is completed a second time, with its sector and no size. */
static struct transfer *find_issued(struct disk *disk, const struct event *event)
{
	uint64_t sector = event->resource.id;

	for (size_t i = disk->first; i < disk->requests.count; i++) {
		struct transfer *request = &disk->requests.items[i];

		if (request->issued_ns != TIME_NONE &&
		    (event->resource.amount ?
			     request->sectors && request->sector + request->done == sector :
			     !request->sectors && (!sector || sector == UINT64_MAX)))
			return request;
	}
	return NULL;
}

/* While requests are queued, they can grow at either end, and be merged with each other. */
static void follow_issue(struct model *model, const struct event *event)
{
	struct disk *disk = disk_of(model, event->resource.code);
	struct transfer request = transfer_of(model, event);

	bool is_new = inherit_from_bios(model, &request);
	for (size_t i = disk->first; disk->queued && i < disk->requests.count; i++) {
		struct transfer *part = &disk->requests.items[i];

		if (part->issued_ns != TIME_NONE || !part->sectors != !request.sectors ||
		    part->sector - request.sector >= MAX(request.sectors, 1))
			continue;
		if (part->queued_ns <= request.queued_ns) {
			request.queued_ns = part->queued_ns;
			request.thread = part->thread;
			request.comm = part->comm;
		}
		remove_request(disk, part);
		is_new = true;
	}
	request.issued_ns = model->now_ns;
	struct transfer *earlier = is_new || !request.sectors ? NULL : find_issued(disk, event);
	/* A driver that is busy may leave a request to be issued again, with no event between. */
	if (earlier && earlier->sectors == request.sectors &&
	    earlier->operation == request.operation)
		earlier->issued_ns = model->now_ns;
	else
		add_request(disk, request);
}

static void follow_requeue(struct model *model, const struct event *event)
{
	struct disk *disk = disk_of(model, event->resource.code);
	struct transfer *request = find_issued(disk, event);

	if (!request)
		return;
	request->issued_ns = TIME_NONE;
	disk->queued++;
}

static struct interval interval_of(const struct model *model, const struct disk *disk,
				   const struct transfer *request, uint16_t cpu)
{
	struct interval interval = interval_of_nobody(KIND_REQUEST, disk->name, cpu,
						      request->queued_ns, model->now_ns);

	interval.self_ns = request->issued_ns == TIME_NONE ? 0 : model->now_ns - request->issued_ns;
	interval.request.sectors = request->sectors;
	interval.request.operation = request->operation;
	if (request->thread) {
		interval.threadless = false;
		interval.thread = request->thread;
		interval.comm = request->comm;
		interval.prio = threads_at(&model->threads, request->thread)->prio;
	}
	return interval;
}

static void tell_request(const struct model *model, struct disk *disk, uint32_t number,
			 const struct interval *request)
{
	disk->told_ns = MAX(disk->told_ns + 1, model->now_ns);
	tell_clue(model,
		  &(struct clue){ CLUE_REQUEST, number, disk->told_ns, (int32_t)request->thread,
				  request->request.operation, interval_length(request) });
	tell_clue(model,
		  &(struct clue){ CLUE_SERVICE, number, disk->told_ns,
				  (int32_t)request->request.sectors, .amount = request->self_ns });
}

static actor handler_of(const struct cpu *cpu)
{
	return cpu->irq_depth ? cpu->irq : cpu->softirq;
}

static void follow_complete(struct model *model, const struct event *event)
{
	struct disks *disks = tracker_state(model, TRACKER_disk);
	struct disk *disk = disk_of(model, event->resource.code);
	uint32_t number = (uint32_t)(disk - disks->all.items);
	struct transfer *request = find_issued(disk, event);

	ARRAY_EXTEND(&disks->cpus, (size_t)event->cpu + 1);
	disks->cpus.items[event->cpu] = (struct completion){ model->now_ns, number + 1,
							     handler_of(&model->cpus[event->cpu]) };
	tracker_demand_hooks(model, TRACKER_disk);
	if (!request)
		return;
	request->done += MIN((uint32_t)event->resource.amount, request->sectors - request->done);
	if (request->done < request->sectors)
		return;
	struct interval interval = interval_of(model, disk, request, event->cpu);
	emit_unless(model, &interval, tracker_has_gap_since(model, request->queued_ns));
	tell_request(model, disk, number, &interval);
	disk->overtaken_ns = MAX(disk->overtaken_ns, request->issued_ns);
	remove_request(disk, request);
}

/* What runs after a completion, in the same handler, wakes those who waited for it. */
static void on_wake(struct model *model, const struct event *event, const struct thread *thread)
{
	const struct disks *disks = tracker_state(model, TRACKER_disk);
	const struct cpu *cpu = &model->cpus[event->cpu];

	if (event->cpu >= disks->cpus.count || thread->now.origin.is_timer ||
	    thread->now.phase != PHASE_ASLEEP)
		return;
	struct completion last = disks->cpus.items[event->cpu];
	if (last.disk && last.time_ns >= MAX(cpu->base_since_ns, thread->now.since_ns) &&
	    last.handler == handler_of(cpu) &&
	    (last.handler || model->now_ns - last.time_ns <= COMPLETION_TO_WAKE_NS) &&
	    (thread->now.kind == KIND_BLOCKED || thread_name_starts(model, thread, "kworker/")))
		tell_clue(model, &(struct clue){ CLUE_DISK_WAKE, thread->id, model->now_ns,
						 (int32_t)disks->all.items[last.disk - 1].name,
						 .amount = last.disk - 1 });
}

static void finish(struct model *model)
{
	const struct disks *disks = tracker_state(model, TRACKER_disk);

	foreach (disk, &disks->all) {
		for (size_t i = disk->first; disk->told_ns && i < disk->requests.count; i++) {
			const struct transfer *request = &disk->requests.items[i];
			struct interval interval = interval_of(model, disk, request, CPU_NONE);

			/* Old kernels log no completion for a flush that is a step of a write. */
			if (!interval.threadless &&
			    (request->sectors || request->queued_ns > disk->overtaken_ns))
				emit_unfinished(model, &interval);
		}
	}
}

/* A command to a controller has no device. */
static bool has_device(const struct event *event, const struct role_values *values)
{
	(void)values;
	return event->resource.code && event->resource.amount >= 0;
}

#define WORDING_OF_EVENTS "dev={device} sector={number} nr_sector={duration} {text}rwbs={name}"
/* The wordings are the kernel's, for requests and for bios, and then those of `events`. */
#define BLOCK_EVENT(perfetto_id, perfetto_fields)                                       \
	.payload = PAYLOAD_RESOURCE,                                                    \
	.fields = { { ROLE_DEVICE, "dev" },                                             \
		    { ROLE_NUMBER, "sector" },                                          \
		    { ROLE_DURATION, "nr_sector" },                                     \
		    { ROLE_NAME, "rwbs", true } },                                      \
	.wordings = { "{major},{device} {name} {text}) {number} + {duration}",          \
		      "{major},{device} {name} {text}) 18446744073709551615 + 0",       \
		      "{major},{device} {name} {number} + {duration}",                  \
		      (WORDING_OF_EVENTS " {text}$"),                                   \
		      (WORDING_OF_EVENTS "$"),                                          \
		      "dev={device} sector=18446744073709551615",                       \
		      ANY_WORDING },                                                    \
	.perfetto = { perfetto_id, .fields = "dev sector nr_sector " perfetto_fields }, \
	.has_more_fields = true, .recorded_from = "block", .is_not_light = true,        \
	.accepts = has_device

static const struct catalog_entry events[] = {
	{ "block_bio_queue", BLOCK_EVENT(119, "rwbs comm"), .follow = follow_bio },
	{ "block_rq_insert", BLOCK_EVENT(126, "bytes rwbs comm cmd"), .follow = follow_insert },
	{ "block_rq_issue", BLOCK_EVENT(45, "bytes rwbs comm cmd"), .follow = follow_issue },
	{ "block_rq_requeue", BLOCK_EVENT(129, "errors rwbs cmd"), .follow = follow_requeue },
	{ "block_rq_complete", EVENT_DISK_COMPLETE, BLOCK_EVENT(125, "errors rwbs cmd error"),
	  .follow = follow_complete },
};

const struct tracker disk_tracker = { events,
				      COUNT_OF(events),
				      .kinds = KIND_BIT(KIND_REQUEST),
				      .gives_clues = true,
				      .hooks_on_demand = true,
				      .state_size = sizeof(struct disks),
				      .on_wake = on_wake,
				      .on_gap = forget_transfers,
				      .finish = finish,
				      .clear = clear_disks };
