/* Reads the event records of a packet. */
#include "formats/ctf/packet.h"

#include "event/task_state.h"

#define COMPACT_ID_BITS 5
#define COMPACT_CLOCK_BITS 27
#define LARGE_HEADER_BITS 48
#define RAW_TASK_DEAD 128

static inline bool has_whole_bytes(const struct machine *machine, uint64_t bits)
{
	return machine->at % 8 == 0 && machine->at + bits <= machine->end && !machine->detail;
}

static inline const uint8_t *next_bytes(const struct machine *machine)
{
	return machine->bytes + (machine->at - machine->first) / 8;
}

static inline bool read_short_header(const struct stream_plan *plan, struct machine *machine)
{
	unsigned clock_bits = 32;
	uint32_t stamp;
	uint32_t id;

	if (plan->header_form == HEADER_OTHER || !has_whole_bytes(machine, LARGE_HEADER_BITS))
		return false;
	if (plan->header_form == HEADER_LARGE) {
		id = load_u16(next_bytes(machine), plan->swap);
		stamp = load_u32(next_bytes(machine) + 2, plan->swap);
		if (id == UINT16_MAX)
			return false;
		machine->at += LARGE_HEADER_BITS;
	} else {
		bool big_endian = plan->swap != HOST_IS_BIG_ENDIAN;

		stamp = load_u32(next_bytes(machine), plan->swap);
		id = big_endian ? stamp >> COMPACT_CLOCK_BITS : stamp & 31;
		stamp >>= big_endian ? 0 : COMPACT_ID_BITS;
		clock_bits = COMPACT_CLOCK_BITS;
		if (id == 31)
			return false;
		machine->at += 32;
	}
	machine->uses.of[USE_EVENT_CLASS] = id;
	machine_set_clock(machine, stamp, clock_bits);
	return true;
}

static inline void read_picks(const struct event_plan *plan, struct machine *machine)
{
	const uint8_t *record = next_bytes(machine);

	for (const struct pick *pick = plan->picks; pick < plan->picks + plan->pick_count; pick++) {
		const uint8_t *field = record + pick->offset;
		int64_t value;

		if (!pick->is_text)
			value = load_int(field, pick->size, pick->is_signed, pick->swap);
		else if (pick->size == SHORT_NAME_SIZE)
			value = name_cache_field(machine->cache, field);
		else
			value = name_cache_padded(
				machine->cache,
				span_at(field, strnlen((const char *)field, pick->size)));
		machine->roles.of[pick->role] = machine->uses.of[pick->use] = value;
	}
	machine->roles.present = plan->picked_roles;
	machine->uses.present = plan->picked_uses;
	machine->at += (uint64_t)plan->size * 8;
}

static void name_addresses(uint32_t roles, struct machine *machine)
{
	for (; roles; roles &= roles - 1) {
		int64_t *value = &machine->roles.of[__builtin_ctz(roles)];

		*value = names_intern_address(machine->cache->names, (uint64_t)*value);
	}
}

static inline uint16_t state_of(const struct ctf_trace *trace, int64_t raw)
{
	return raw == RAW_TASK_DEAD && trace->raw_states ? STATE_DEAD :
							   task_state_of_number((uint64_t)raw);
}

static inline void assemble(const struct packet *packet, const struct event_plan *plan,
			    struct machine *machine, struct event *event)
{
	const struct uses *uses = &machine->uses;
	int64_t *values = machine->roles.of;

	event->time_ns = stream_plan_ns(packet->plan, machine->clock);
	event->tid = tid_checked(use_or(uses, USE_TID, TID_NONE));
	event->pid = tid_checked(use_or(uses, USE_PID, TID_NONE));
	event->comm = (name_id)use_or(uses, USE_COMM, NAME_NONE);
	event->type = plan->type;
	event->cpu = cpu_checked(use_or(&packet->uses, USE_CPU, use_or(uses, USE_CPU, -1)));
	event->context = CONTEXT_UNKNOWN;
	if (use_is_set(uses, USE_FLAGS))
		event->context = (uint8_t)context_of_flags((uint64_t)uses->of[USE_FLAGS]);
	values[ROLE_PRIO] = (int64_t)((uint64_t)values[ROLE_PRIO] + (uint64_t)plan->prio_shift);
	if (plan->meaning.kind == EVENT_SWITCH) {
		values[ROLE_OLD_PRIO] =
			(int64_t)((uint64_t)values[ROLE_OLD_PRIO] + (uint64_t)plan->prio_shift);
		values[ROLE_STATE] = state_of(packet->plan->trace, values[ROLE_STATE]);
	}
	if (UNLIKELY(plan->addresses))
		name_addresses(plan->addresses, machine);
	event_assemble(event, &plan->meaning, &machine->roles);
	if (UNLIKELY(plan->meaning.kind == EVENT_MARKER) && event->name)
		marker_parse(event, span_of(names_text(machine->cache->names, event->name)),
			     machine->cache->names);
}

static bool has_usual_pick(const struct event_plan *plan, enum role role)
{
	const struct pick *pick = &plan->by_role[role];

	if (ROLE_BIT(role) & ROLES_OF_TEXT)
		return pick->is_text && pick->size == SHORT_NAME_SIZE;
	return !pick->is_text && !pick->swap && pick->is_signed &&
	       (pick->size == 4 || (role == ROLE_STATE && pick->size == 8));
}

/* A switch or a wake, as today's LTTng lays them out with no contexts. */
static void note_if_usual(struct stream_plan *stream, uint64_t id, struct event_plan *plan)
{
	const uint32_t thread = ROLE_BIT(ROLE_TID) | ROLE_BIT(ROLE_NAME) | ROLE_BIT(ROLE_PRIO);
	const uint32_t previous = ROLE_BIT(ROLE_OLD_TID) | ROLE_BIT(ROLE_OLD_NAME) |
				  ROLE_BIT(ROLE_OLD_PRIO) | ROLE_BIT(ROLE_STATE);
	enum event_kind kind = plan->meaning.kind;
	uint32_t roles = thread | (kind == EVENT_SWITCH ? previous : ROLE_BIT(ROLE_CPU));

	if (id >= USUAL_ID_LIMIT || !plan->is_fixed ||
	    (kind != EVENT_SWITCH && !event_kind_has_target_cpu(kind)) ||
	    (plan->picked_roles & roles) != roles ||
	    plan->pick_count != (size_t)__builtin_popcount(roles))
		return;
	for (size_t i = 0; i < plan->pick_count; i++) {
		plan->by_role[plan->picks[i].role] = plan->picks[i];
		if (plan->picks[i].use || !has_usual_pick(plan, plan->picks[i].role))
			return;
	}
	if (!stream->usual)
		stream->usual = schema_alloc(stream->trace->schema,
					     USUAL_ID_LIMIT * sizeof(struct event_plan *));
	stream->usual[id] = plan;
}

static inline int32_t word_of(const struct event_plan *plan, const uint8_t *record, enum role role)
{
	return (int32_t)load_u32(record + plan->by_role[role].offset, false);
}

static inline bool read_usual(const struct stream_plan *stream, const struct event_plan *plan,
			      const uint8_t *record, struct name_cache *cache, struct event *event)
{
	int16_t prio = prio_checked((int64_t)word_of(plan, record, ROLE_PRIO) + plan->prio_shift);
	int32_t tid = word_of(plan, record, ROLE_TID);
	const struct pick *state = &plan->by_role[ROLE_STATE];

	event->type = plan->type;
	event->kind = (uint8_t)plan->meaning.kind;
	event->name = name_cache_field(cache, record + plan->by_role[ROLE_NAME].offset);
	if (plan->meaning.kind != EVENT_SWITCH) {
		event->task.tid = tid;
		event->task.old_tid = event->task.pid = TID_NONE;
		event->task.prio = prio;
		event->task.cpu = cpu_checked(word_of(plan, record, ROLE_CPU));
		return tid >= 0;
	}
	event->tid = word_of(plan, record, ROLE_OLD_TID);
	event->comm = name_cache_field(cache, record + plan->by_role[ROLE_OLD_NAME].offset);
	event->sched_switch.stack = STACK_NONE;
	event->sched_switch.next_tid = tid;
	event->sched_switch.next_prio = prio;
	event->sched_switch.prev_prio =
		prio_checked((int64_t)word_of(plan, record, ROLE_OLD_PRIO) + plan->prio_shift);
	event->sched_switch.prev_state =
		state_of(stream->trace, load_int(record + state->offset, state->size, true, false));
	return (tid | event->tid) >= 0;
}

size_t record_read_usual(struct packet_reader *reader, const struct trace_info *info,
			 uint8_t buffer, struct event *events, size_t limit)
{
	const struct stream_plan *stream = reader->packet.plan;
	struct machine *machine = &reader->machine;
	const uint16_t cpu = cpu_checked(reader->packet.uses.of[USE_CPU]);
	size_t count = 0;

	if (!stream->usual || !use_is_set(&reader->packet.uses, USE_CPU))
		return 0;
	for (; count < limit; count++) {
		const uint64_t position = machine->at;
		const uint64_t clock = machine->clock;
		const struct event_plan *plan = NULL;

		if (read_short_header(stream, machine) &&
		    machine->uses.of[USE_EVENT_CLASS] < USUAL_ID_LIMIT)
			plan = stream->usual[machine->uses.of[USE_EVENT_CLASS]];
		events[count].tid = events[count].pid = TID_NONE;
		events[count].comm = NAME_NONE;
		events[count].cpu = cpu;
		events[count].context = CONTEXT_UNKNOWN;
		events[count].buffer = buffer;
		events[count].time_ns = stream_plan_ns(stream, machine->clock);
		if (UNLIKELY(!plan || !has_whole_bytes(machine, (uint64_t)plan->size * 8) ||
			     !read_usual(stream, plan, next_bytes(machine), machine->cache,
					 &events[count]) ||
			     trace_info_wants_detail(info, &events[count]))) {
			machine->at = position;
			machine->clock = clock;
			break;
		}
		machine->at += (uint64_t)plan->size * 8;
	}
	return count;
}

static struct event_class *class_of(struct stream_plan *stream, struct machine *machine,
				    struct trace_info *info)
{
	uint64_t id = (uint64_t)machine->uses.of[USE_EVENT_CLASS];
	struct event_class *class = keyed_find(&stream->events, id,
					       stream->trace->schema->events.items, sizeof(*class));
	struct error err;

	if (UNLIKELY(class && !class->plan)) {
		if (event_plan_make(class, stream, info, &err))
			note_if_usual(stream, id, class->plan);
		else
			error_set_first(&info->damage, "the event %.100s cannot be read, as %s",
					class->name, err.text);
	}
	machine->failed = !class || !class->plan;
	return machine->failed ? NULL : class;
}

const struct event_class *record_read(struct packet_reader *reader, struct trace_info *info,
				      struct event *event)
{
	struct stream_plan *stream = reader->packet.plan;
	struct machine *machine = &reader->machine;
	const struct event_class *class;
	uint64_t start = machine->at;

	if (!read_short_header(stream, machine)) {
		machine->uses.of[USE_EVENT_CLASS] = 0;
		program_run(&stream->event_header, machine);
	}
	if (machine->failed || !(class = class_of(stream, machine, info)))
		return NULL;
	if (class->plan->is_fixed && has_whole_bytes(machine, (uint64_t) class->plan->size * 8)) {
		read_picks(class->plan, machine);
	} else {
		machine->roles.present = machine->uses.present = 0;
		program_run(&class->plan->program, machine);
	}
	machine->failed |= machine->at == start;
	if (machine->failed)
		return NULL;
	assemble(&reader->packet, class->plan, machine, event);
	return class;
}
