#include "formats/tracepoint/decoder.h"

#include "formats/tracepoint/addresses.h"
#include "formats/tracepoint/plan.h"

#define ID_LIMIT 65536
#define COMMON_SIZE 8 /* type, flags, preempt count and pid, on every kernel that we read */

/* Every kernel logs a thread's name, tid and priority in a row. */
enum { THREAD_TID_AT = SHORT_NAME_SIZE, THREAD_PRIO_AT = SHORT_NAME_SIZE + 4 };

struct decoder *decoder_new(struct trace_info *info, bool swap, struct symbol_loader loader)
{
	struct decoder *decoder = NEW(struct decoder);

	decoder->info = info;
	decoder->swap = swap;
	decoder->loader = loader;
	decoder->original = decoder;
	pthread_mutex_init(&decoder->symbols_lock, NULL);
	decoder->cache.names = info->names;
	for (unsigned flags = 0; flags < COUNT_OF(decoder->contexts); flags++)
		decoder->contexts[flags] = (uint8_t)context_of_flags(flags);
	/* Other zeroed entries can match nothing as they are. */
	decoder->recent_cmdlines[0].tid = TID_NONE;
	decoder->quick_plans[0].id = UINT16_MAX;
	return decoder;
}

struct decoder *decoder_for_thread(struct decoder *original)
{
	struct decoder *decoder = decoder_new(original->info, original->swap, original->loader);

	decoder->original = original;
	decoder->cmdlines = original->cmdlines;
	decoder->spaces = original->spaces;
	ARRAY_EXTEND(&decoder->plans, original->plans.count);
	for (size_t id = 0; id < original->plans.count; id++) {
		if (!original->plans.items[id])
			continue;
		decoder->plans.items[id] = NEW(struct plan);
		decoder->plans.items[id]->layout = original->plans.items[id]->layout;
	}
	return decoder;
}

void decoder_free(struct decoder *decoder)
{
	if (!decoder)
		return;
	for (size_t id = 0; id < decoder->plans.count; id++) {
		if (decoder->plans.items[id] && decoder->original == decoder)
			layout_clear(&decoder->plans.items[id]->layout);
		free(decoder->plans.items[id]);
	}
	free(decoder->plans.items);
	if (decoder->original == decoder)
		map_clear(&decoder->cmdlines);
	map_clear(&decoder->address_names);
	pthread_mutex_destroy(&decoder->symbols_lock);
	symbols_free(decoder->symbols);
	free(decoder->stack_cache);
	free(decoder);
}

void decoder_set_spaces(struct decoder *decoder, const struct spaces *spaces)
{
	decoder->spaces = spaces;
}

void decoder_add_format(struct decoder *decoder, struct span text)
{
	struct layout layout;

	layout_parse(&layout, text);
	size_t id = (size_t)layout.id;
	if (id >= ID_LIMIT || (id < decoder->plans.count && decoder->plans.items[id])) {
		layout_clear(&layout);
		return;
	}
	ARRAY_EXTEND(&decoder->plans, id + 1);
	decoder->plans.items[id] = NEW(struct plan);
	decoder->plans.items[id]->layout = layout;
}

bool decoder_has_format(const struct decoder *decoder, const char *event)
{
	for (size_t id = 0; id < decoder->plans.count; id++)
		if (decoder->plans.items[id] &&
		    span_equals(decoder->plans.items[id]->layout.name, event))
			return true;
	return false;
}

void decoder_add_cmdlines(struct decoder *decoder, struct span text)
{
	while (!span_is_empty(text)) {
		struct span line = span_split(&text, '\n');
		int64_t tid;

		if (span_take_int(&line, &tid) && span_take(&line, " ") &&
		    !span_equals(line, "<...>"))
			map_put(&decoder->cmdlines, (uint64_t)tid,
				names_intern(decoder->info->names, line));
	}
}

static bool is_word_at(const struct plan *plan, enum role role, uint32_t offset)
{
	return plan->fields[role].size == 4 && plan->fields[role].offset == offset;
}

static bool names_thread_plainly(const struct plan *plan, enum role tid, enum role name,
				 enum role prio)
{
	const struct field *comm = &plan->fields[name];

	return comm->shape == FIELD_ARRAY && comm->size == SHORT_NAME_SIZE &&
	       is_word_at(plan, tid, comm->offset + THREAD_TID_AT) &&
	       is_word_at(plan, prio, comm->offset + THREAD_PRIO_AT);
}

static bool is_unknown(const struct plan *plan)
{
	return plan->meaning.kind == EVENT_OTHER && !plan->meaning.name && !plan->roles &&
	       !plan->is_stack;
}

static void add_quick_plan(struct decoder *decoder, const struct plan *plan)
{
	enum event_kind kind = plan->meaning.kind;
	const struct field *last = &plan->fields[kind == EVENT_SWITCH ? ROLE_STATE : ROLE_CPU];
	bool is_usual =
		kind == EVENT_SWITCH ?
			names_thread_plainly(plan, ROLE_OLD_TID, ROLE_OLD_NAME, ROLE_OLD_PRIO) &&
				last->size >= 4 :
			(kind == EVENT_WAKING || kind == EVENT_WAKEUP) && last->size == 4 &&
				!(plan->roles & ROLE_BIT(ROLE_SUCCESS));

	if (decoder->swap || plan->size > UINT16_MAX || plan->is_stack)
		return;
	if (is_unknown(plan) ||
	    (is_usual && names_thread_plainly(plan, ROLE_TID, ROLE_NAME, ROLE_PRIO)))
		decoder->quick_plans[(uint8_t)plan->layout.id] =
			(struct quick_plan){ .id = (uint16_t)plan->layout.id,
					     .type = plan->type,
					     .kind = (uint8_t)kind,
					     .short_size =
						     (uint16_t)(MAX(plan->size, COMMON_SIZE) - 1),
					     .subject = (uint16_t)plan->fields[ROLE_NAME].offset,
					     .prev = (uint16_t)plan->fields[ROLE_OLD_NAME].offset,
					     .state_or_cpu = (uint16_t)last->offset,
					     .state_size = (uint8_t)last->size };
}

/* The fields of a layout, and after them those that are elements of its arrays. */
struct binding {
	const struct layout *layout;
	struct field elements[ROLE_COUNT];
};

static int find_field(void *owner, struct span name, enum role role)
{
	struct binding *binding = owner;
	const struct layout *layout = binding->layout;
	const struct field *field = layout_field(layout, name);

	if (!field && layout_element(layout, name, &binding->elements[role]))
		return (int)(layout->fields.count + role);
	if (!field || (field->shape != FIELD_INTEGER && !(ROLE_BIT(role) & ROLES_OF_TEXT)))
		return -1;
	return (int)(field - layout->fields.items);
}

static bool bind_fields(struct plan *plan)
{
	struct binding binding = { &plan->layout };
	int places[ROLE_COUNT];

	if (!catalog_bind(plan->meaning.entry, find_field, &binding, places))
		return false;
	for (int role = 0; role < ROLE_COUNT; role++) {
		if (places[role] < 0)
			continue;
		plan->fields[role] = (size_t)places[role] < plan->layout.fields.count ?
					     plan->layout.fields.items[places[role]] :
					     binding.elements[role];
		plan->roles |= ROLE_BIT(role);
		plan->size = MAX(plan->size, plan->fields[role].offset + plan->fields[role].size);
	}
	return true;
}

static void prepare(struct decoder *decoder, struct plan *plan)
{
	plan->ready = true;
	plan->type = trace_info_type(decoder->info, plan->layout.name);
	plan->meaning = catalog_find(plan->layout.name, decoder->info->names);
	if (!plan->meaning.entry || !bind_fields(plan)) {
		plan->meaning.kind = EVENT_OTHER;
		plan->roles = plan->size = 0;
	}
	plan_prepare_stack(plan);
	add_quick_plan(decoder, plan);
	/* The wakeup tracer's own switches have no table of letters. */
	if (plan->meaning.kind == EVENT_SWITCH && !decoder->state_bits.known) {
		state_bits_parse(&decoder->state_bits, plan->layout.print_format);
		for (unsigned raw = 0; raw < STATE_TABLE_SIZE; raw++)
			decoder->states[raw] = state_bits_decode(&decoder->state_bits, raw);
	}
}

static inline uint16_t decode_state(const struct decoder *decoder, int64_t raw)
{
	if ((uint64_t)raw < STATE_TABLE_SIZE)
		return decoder->states[raw];
	return state_bits_decode(&decoder->state_bits, (uint64_t)raw);
}

static name_id decode_name(struct decoder *decoder, const struct field *field,
			   const uint8_t *record, size_t size)
{
	/* The preemptirq events give addresses from the start of the kernel's text. */
	if (field->shape == FIELD_INTEGER && field->size == 4 && span_ends(field->name, "_offs"))
		return decoder_name_of_address(
			decoder, decoder_text_start(decoder) +
					 (uint64_t)field_integer(field, record, decoder->swap));
	if (field->shape == FIELD_INTEGER)
		return decoder_name_of_address(decoder, (uint64_t)load_int(record + field->offset,
									   field->size, false,
									   decoder->swap));
	return name_cache_text(&decoder->cache, field_bytes(field, record, size, decoder->swap));
}

static void decode_by_roles(struct decoder *decoder, const struct plan *plan, const uint8_t *record,
			    size_t size, struct event *event)
{
	struct role_values values;

	values.present = plan->roles;
	for (uint32_t left = plan->roles; left; left &= left - 1) {
		int role = __builtin_ctz(left);
		const struct field *field = &plan->fields[role];

		if (ROLE_BIT(role) & ROLES_OF_TEXT)
			values.of[role] = decode_name(decoder, field, record, size);
		else
			values.of[role] = field_integer(field, record, decoder->swap);
	}
	if (plan->roles & ROLE_BIT(ROLE_STATE))
		values.of[ROLE_STATE] = decode_state(decoder, values.of[ROLE_STATE]);
	event_assemble(event, &plan->meaning, &values);
}

static inline void decode_current(struct decoder *decoder, const uint8_t *record, bool swap,
				  struct event *event)
{
	int32_t tid = tid_checked((int32_t)load_u32(record + 4, swap));
	struct cmdline *recent =
		&decoder->recent_cmdlines[(uint32_t)tid % COUNT_OF(decoder->recent_cmdlines)];

	if (UNLIKELY(recent->tid != tid))
		*recent = (struct cmdline){ tid, map_get(&decoder->cmdlines, (uint64_t)tid) };
	event->tid = tid;
	event->comm = recent->name;
}

static inline const struct quick_plan *quick_plan_of(const struct decoder *decoder,
						     const uint8_t *record, size_t size)
{
	const struct quick_plan *plan = &decoder->quick_plans[record[0]];

	return load_u16(record, false) == plan->id && size > plan->short_size ? plan : NULL;
}

static inline int32_t word_at(const uint8_t *field)
{
	return (int32_t)load_u32(field, false);
}

static inline bool decode_quickly(struct decoder *decoder, const struct quick_plan *plan,
				  const uint8_t *record, struct event *restrict event)
{
	event->type = plan->type;
	event->kind = plan->kind;
	event->context = decoder->contexts[record[2]];
	event->pid = TID_NONE;
	if (plan->kind == EVENT_OTHER) {
		event->name = NAME_NONE;
		decode_current(decoder, record, false, event);
		return true;
	}
	const uint8_t *subject = record + plan->subject;
	const uint8_t *last = record + plan->state_or_cpu;
	int32_t tid = word_at(subject + THREAD_TID_AT);
	int16_t prio = prio_checked(word_at(subject + THREAD_PRIO_AT));
	event->name = name_cache_field(&decoder->cache, subject);
	if (plan->kind == EVENT_SWITCH) {
		const uint8_t *prev = record + plan->prev;

		event->tid = word_at(prev + THREAD_TID_AT);
		event->comm = name_cache_field(&decoder->cache, prev);
		event->sched_switch.stack = STACK_NONE;
		event->sched_switch.next_tid = tid;
		event->sched_switch.next_prio = prio;
		event->sched_switch.prev_prio = prio_checked(word_at(prev + THREAD_PRIO_AT));
		event->sched_switch.prev_state = decode_state(
			decoder,
			plan->state_size == 8 ? (int64_t)load_u64(last, false) : word_at(last));
		return (tid | event->tid) >= 0;
	}
	decode_current(decoder, record, false, event);
	event->task.tid = tid;
	event->task.old_tid = event->task.pid = TID_NONE;
	event->task.prio = prio;
	event->task.cpu = cpu_checked(word_at(last));
	return tid >= 0;
}

static void decode_marker(const struct decoder *decoder, struct span bytes, struct event *event)
{
	marker_parse(event, span_split(&bytes, '\0'), decoder->info->names);
}

/* NULL if the record is of no known type. */
static inline const struct plan *plan_of(struct decoder *decoder, const uint8_t *record,
					 size_t size)
{
	if (size < COMMON_SIZE)
		return NULL;
	uint16_t id = load_u16(record, decoder->swap);
	struct plan *plan = id < decoder->plans.count ? decoder->plans.items[id] : NULL;
	if (plan && UNLIKELY(!plan->ready))
		prepare(decoder, plan);
	return plan;
}

NOINLINE static bool decode_any(struct decoder *decoder, const uint8_t *record, size_t size,
				struct event *event)
{
	const struct plan *plan = plan_of(decoder, record, size);

	if (!plan)
		return false;
	const struct quick_plan *quick = quick_plan_of(decoder, record, size);
	if (quick)
		return decode_quickly(decoder, quick, record, event);
	if (size < plan->size)
		return false;
	event->type = plan->type;
	event->context = decoder->contexts[record[2]];
	event->pid = TID_NONE;
	decode_current(decoder, record, decoder->swap, event);
	if (UNLIKELY(plan->is_stack))
		plan_decode_stack(decoder, plan, record, size, event);
	else if (UNLIKELY(plan->meaning.kind == EVENT_MARKER) &&
		 plan->fields[ROLE_NAME].shape != FIELD_INTEGER)
		decode_marker(decoder,
			      field_bytes(&plan->fields[ROLE_NAME], record, size, decoder->swap),
			      event);
	else
		decode_by_roles(decoder, plan, record, size, event);
	return true;
}

/* Small enough to be inlined into the readers' loops. */
bool decoder_decode(struct decoder *decoder, const uint8_t *record, size_t size,
		    struct event *event)
{
	const struct quick_plan *plan =
		size < sizeof(uint32_t) ? NULL : quick_plan_of(decoder, record, size);

	if (UNLIKELY(!plan))
		return decode_any(decoder, record, size, event);
	return decode_quickly(decoder, plan, record, event);
}

NOINLINE static uint16_t unknown_type_of_any(struct decoder *decoder, const uint8_t *record,
					     size_t size)
{
	const struct plan *plan = plan_of(decoder, record, size);

	return plan && is_unknown(plan) && size >= plan->size ? plan->type : 0;
}

uint16_t decoder_unknown_type(struct decoder *decoder, const uint8_t *record, size_t size)
{
	const struct quick_plan *plan =
		size < sizeof(uint32_t) ? NULL : quick_plan_of(decoder, record, size);

	if (UNLIKELY(!plan))
		return unknown_type_of_any(decoder, record, size);
	return plan->kind == EVENT_OTHER ? plan->type : 0;
}

static bool holds_address(const struct field *field)
{
	static const char *const names[] = { "ip",     "parent_ip", "func", "function", "handler",
					     "caller", "reason",    "fmt",  "str" };

	if (!span_ends(field->type, "*") && !span_equals(field->type, "unsigned long"))
		return false;
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (span_equals(field->name, names[i]))
			return true;
	return false;
}

static void describe_field(struct decoder *decoder, const struct field *field,
			   const uint8_t *record, size_t size, struct detail *detail)
{
	bool is_address = holds_address(field);
	bool pointer = is_address || span_ends(field->type, "*");
	SCOPED(text) digits = { 0 };

	if (field->shape == FIELD_INTEGER) {
		struct detail_field *added = detail_add_number(
			detail, span_starts(field->name, "common_") ? SCOPE_HEADER : SCOPE_PAYLOAD,
			field->name,
			pointer		 ? FORM_HEX :
			field->is_signed ? FORM_SIGNED :
					   FORM_UNSIGNED,
			field_integer(field, record, decoder->swap));
		if (is_address)
			added->text_at = detail_add_string(
				detail,
				span_of(names_text(decoder->info->names,
						   decode_name(decoder, field, record, size))));
		return;
	}
	struct span bytes = field_bytes(field, record, size, decoder->swap);
	if (!span_starts(field->type, "char") && !span_find(field->type, "_loc char")) {
		text_add_hex(&digits, bytes);
		bytes = span_of(text_string(&digits));
	}
	detail_add_text(detail, SCOPE_PAYLOAD, field->name, bytes);
}

struct detail *decoder_describe(struct decoder *decoder, const uint8_t *record, size_t size)
{
	const struct layout *layout =
		&decoder->plans.items[load_u16(record, decoder->swap)]->layout;
	struct detail *detail = detail_pool_take(decoder->info->details);

	for (size_t i = 0; i < layout->fields.count; i++)
		if (field_fits(&layout->fields.items[i], size))
			describe_field(decoder, &layout->fields.items[i], record, size, detail);
	return detail;
}
