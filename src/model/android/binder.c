/*
 * Synchronous binder transactions. The client sends one, a thread of the server receives it and
 * sends a reply, and the client receives that. Either may serve a call while it waits for its own.
 */
#include "model/sched/sched.h"

#define NESTING_LIMIT 16

struct call {
	int64_t since_ns;
	int32_t id; /* of the request, and then of the reply */
	int32_t server_pid;
	uint32_t server;
	name_id interface;
	bool is_answered;
};

struct party {
	ARRAY(struct call) calls; /* that it waits for, from the outermost */
	ARRAY(uint32_t) clients;  /* whose calls it serves, likewise */
	name_id last_interface;	  /* of a slice that it has just begun as a client */
};

struct binder {
	ARRAY(struct party) threads;
	uint32_t senders[4096]; /* of recent requests, by the low bits of their ids */
};

static void clear_binder(void *state)
{
	struct binder *binder = state;

	foreach (party, &binder->threads) {
		free(party->calls.items);
		free(party->clients.items);
	}
	free(binder->threads.items);
}

/* It may move when one with a higher id is asked for. */
static struct party *party_of(const struct model *model, uint32_t thread)
{
	struct binder *binder = tracker_state(model, TRACKER_binder);

	ARRAY_EXTEND(&binder->threads, (size_t)model->threads.limit);
	return &binder->threads.items[thread];
}

static uint32_t *sender_of(const struct model *model, int32_t id)
{
	struct binder *binder = tracker_state(model, TRACKER_binder);

	return &binder->senders[(uint32_t)id % COUNT_OF(binder->senders)];
}

static struct call *latest_call(const struct party *party)
{
	return party->calls.count ? &party->calls.items[party->calls.count - 1] : NULL;
}

/* The call that the thread is working on, or NULL. */
static struct call *call_served_by(const struct model *model, const struct thread *server)
{
	const struct party *party = party_of(model, server->id);

	if (!party->clients.count)
		return NULL;
	const struct party *client =
		party_of(model, party->clients.items[party->clients.count - 1]);
	for (size_t left = client->calls.count; left > 0; left--) {
		struct call *call = &client->calls.items[left - 1];

		if (call->server == server->id && !call->is_answered)
			return call;
	}
	return NULL;
}

static void send_request(struct model *model, const struct thread *client,
			 const struct event *event)
{
	struct party *party = party_of(model, client->id);

	/* A call that fails gets no reply. Only a thread that serves one can make a second. */
	if (!party->clients.count || party->calls.count == NESTING_LIMIT)
		party->calls.count = 0;
	ARRAY_PUSH(&party->calls,
		   (struct call){ model->now_ns, event->transaction.id, event->transaction.to_pid,
				  .interface = party->last_interface });
	*sender_of(model, event->transaction.id) = client->id;
}

static void send_reply(struct model *model, const struct thread *server, const struct event *event)
{
	const struct thread *client =
		event->transaction.to_tid > 0 ?
			threads_find(&model->threads, event->transaction.to_tid) :
			NULL;
	struct call *call = call_served_by(model, server);
	struct party *party = party_of(model, server->id);

	party->clients.count -= party->clients.count > 0;
	/* The reply names its client, which also holds if the request's arrival was lost. */
	if (!call && client)
		call = latest_call(party_of(model, client->id));
	if (!call)
		return;
	call->id = event->transaction.id;
	call->server = server->id;
	call->is_answered = true;
}

static void follow_transaction(struct model *model, const struct event *event)
{
	const struct thread *thread = logging_thread(model, event);

	if (thread && thread->id && event->transaction.is_reply)
		send_reply(model, thread, event);
	else if (thread && thread->id && !event->transaction.is_one_way)
		send_request(model, thread, event);
}

static struct interval interval_of(const struct model *model, const struct thread *client,
				   const struct call *call)
{
	name_id process = name_of_process(model, call->server_pid) ?:
				  names_printf(model->names, "process %d", call->server_pid);
	struct interval interval =
		interval_of_thread(model, client, KIND_TRANSACTION, process, call->since_ns);
	interval.interface = call->interface;
	interval.context.owner = call->server;
	return interval;
}

static void end_call(struct model *model, const struct thread *client, const struct call *call)
{
	struct interval interval = interval_of(model, client, call);
	bool is_cut = tracker_has_gap_since(model, call->since_ns);

	emit_unless(model, &interval, is_cut);
	if (!is_cut)
		tell_clue(model,
			  &(struct clue){ CLUE_BINDER, client->id, model->now_ns,
					  (int32_t)call->server,
					  .amount = name_pair(interval.name, call->interface),
					  .length_ns = interval_length(&interval) });
}

static void follow_arrival(struct model *model, const struct event *event)
{
	const struct thread *thread = logging_thread(model, event);

	if (!thread || !thread->id)
		return;
	struct party *party = party_of(model, thread->id);
	struct call *call = latest_call(party);
	if (call && call->is_answered && call->id == event->transaction.id) {
		end_call(model, thread, call);
		party->calls.count--;
		return;
	}
	uint32_t client = *sender_of(model, event->transaction.id);
	call = latest_call(party_of(model, client));
	if (!call || call->is_answered || call->id != event->transaction.id)
		return;
	call->server = thread->id;
	if (!party->calls.count || party->clients.count == NESTING_LIMIT)
		party->clients.count = 0;
	ARRAY_PUSH(&party->clients, client);
}

/* "AIDL::java::IPower::boost::server" gives "IPower::boost", and "HIDL::I::f::client" "I::f". */
static name_id interface_in(struct model *model, struct span name, const char *side)
{
	if (!span_ends(name, side) ||
	    !(span_take(&name, "HIDL::") ||
	      (span_take(&name, "AIDL::") && span_skip_past(&name, "::"))) ||
	    span_length(name) <= strlen(side))
		return NAME_NONE;
	name.end -= strlen(side);
	return names_intern(model->names, name);
}

static void follow_slice(struct model *model, const struct event *event)
{
	const struct thread *thread = logging_thread(model, event);
	const char *name = names_text(model->names, event->name);

	if (!thread || !thread->id)
		return;
	party_of(model, thread->id)->last_interface = NAME_NONE;
	if (!name || (*name != 'A' && *name != 'H'))
		return;
	party_of(model, thread->id)->last_interface =
		interface_in(model, span_of(name), "::client");
	struct call *served = call_served_by(model, thread);
	if (served && !served->interface)
		served->interface = interface_in(model, span_of(name), "::server");
}

/* A call that no server has received may have failed. */
static void finish(struct model *model)
{
	foreach_thread (thread, &model->threads) {
		const struct call *call = latest_call(party_of(model, thread->id));

		if (!call || !call->server || !thread_is_off_cpu(thread))
			continue;
		struct interval interval = interval_of(model, thread, call);
		emit_unfinished(model, &interval);
	}
}

static const struct catalog_entry events[] = {
	{ "binder_transaction", EVENT_BINDER, PAYLOAD_TRANSACTION,
	  .fields = { { ROLE_NUMBER, "debug_id" },
		      { ROLE_PID, "to_proc" },
		      { ROLE_TID, "to_thread" },
		      { ROLE_SUCCESS, "reply" },
		      { ROLE_CODE, "flags" } },
	  .wordings = { "transaction={number} dest_node={int} dest_proc={pid} dest_thread={tid} "
			"reply={success} flags={hex_code}",
			"debug_id={number} {text}to_proc={pid} to_thread={tid} reply={success} "
			"{text}flags=0x{hex_code}",
			"debug_id={number} {text}to_proc={pid} to_thread={tid} reply={success} "
			"{text}flags={code}" },
	  .perfetto = { 50, .fields = "debug_id target_node to_proc to_thread reply code flags" },
	  .has_more_fields = true, .follow = follow_transaction },
	{ "binder_transaction_received", .payload = PAYLOAD_TRANSACTION,
	  .fields = { { ROLE_NUMBER, "debug_id" } },
	  .wordings = { "transaction={number}", "debug_id={number}" },
	  .perfetto = { 51, .fields = "debug_id" }, .follow = follow_arrival },
	{ .kind = EVENT_SLICE_BEGIN, .payload = PAYLOAD_NAME_ONLY, .follow = follow_slice },
	{ .kind = EVENT_SLICE_END, .payload = PAYLOAD_NAME_ONLY, .follow = follow_slice },
};

const struct tracker binder_tracker = { events,
					COUNT_OF(events),
					.kinds = KIND_BIT(KIND_TRANSACTION),
					.gives_clues = true,
					.state_size = sizeof(struct binder),
					.finish = finish,
					.clear = clear_binder };
