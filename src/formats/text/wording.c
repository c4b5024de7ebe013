#include "formats/text/wording.h"

#include "event/task_state.h"
#include "formats/text/words.h"

#define SWITCH_PREV \
	"prev_comm={old_name} prev_pid={old_tid} prev_prio={old_prio} prev_state={state}"
#define SWITCH_NEXT "next_comm={name} next_pid={tid} next_prio={prio}"
#define BACKTRACK_LIMIT 1024 /* bounds the work on a hostile line */
#define WAKES "sched_waking sched_wakeup sched_wakeup_new"
#define CALLS "funcgraph_entry funcgraph_exit func_entry func_exit"
#define ATTEMPTS "rpm_suspend rpm_resume rpm_idle rpm_usage"
#define WAKEUP_SOURCES "wakeup_source_activate wakeup_source_deactivate"

/* A wording that ends in $ takes no further fields. */
static const struct {
	const char *events;
	const char *text;
} table[] = {
	{ "sched_switch", SWITCH_PREV " ==> " SWITCH_NEXT },
	{ "sched_switch", SWITCH_PREV " " SWITCH_NEXT }, /* trace-cmd report -R */
	/* 2.6.32, then libtraceevent's plugin */
	{ "sched_switch",
	  "task {old_name}:{old_tid} [{old_prio}] ({state}) ==> {name}:{tid} [{prio}]$" },
	{ "sched_switch", "{old_name}:{old_tid} [{old_prio}] {state} ==> {name}:{tid} [{prio}]$" },
	{ "sched_switch", "task {old_name}:{old_tid} [{old_prio}] ==> {name}:{tid} [{prio}]$" },

	{ WAKES, "comm={name} pid={tid} prio={prio} target_cpu={cpu}" },
	{ WAKES, "comm={name} pid={tid} prio={prio} success={success} target_cpu={cpu}" },
	{ WAKES, "{name}:{tid} [{prio}] CPU:{cpu}$" },
	{ WAKES, "{name}:{tid} [{prio}] success={success} CPU:{cpu}$" },
	{ WAKES, "{name}:{tid} [{prio}]<CANT FIND FIELD success> CPU:{cpu}$" },
	{ WAKES, "task {name}:{tid} [{prio}] success={success} [{cpu}]$" },
	{ WAKES, "task {name}:{tid} [{prio}] success={success}$" },
	{ WAKES, "comm={name} pid={tid} prio={prio} success={success} cpu={cpu}" },

	{ "sched_migrate_task", "comm={name} pid={tid} prio={prio} orig_cpu={int} dest_cpu={cpu}" },
	/* Android adds a load before the CPUs. */
	{ "sched_migrate_task",
	  "comm={name} pid={tid} prio={prio} {text}orig_cpu={int} dest_cpu={cpu}" },
	{ "sched_migrate_task", "task {name}:{tid} [{prio}] from: {int}  to: {cpu}" },
	{ "sched_pi_setprio", "comm={name} pid={tid} oldprio={int} newprio={prio}" },
	{ "sched_process_fork", "{text} child_comm={name} child_pid={tid}$" },
	{ "sched_process_fork", "parent {text}:{int}  child {name}:{tid}$" },
	{ "task_newtask", "pid={tid} comm={name} clone_flags={hex_number}" },
	{ "task_rename", "pid={tid} oldcomm={text} newcomm={name} oom_score_adj={int}$" },
	{ "task_rename", "oldcomm={text} newcomm={name} oom_score_adj={int}$" },
	{ "sched_process_exec", "{text} pid={tid} old_pid={old_tid}$" },
	{ "sched_process_exit", "comm={name} pid={tid} prio={prio}$" },
	{ "sched_process_exit", "comm={name} pid={tid} prio={prio} group_dead={text}$" },
	{ "sched_process_exit", "task {name}:{tid} [{prio}]$" },

	{ "lttng_statedump_process_state", "tid={tid} pid={pid} name={name}$" },

	{ "irq_handler_entry", "irq={number} name={name}$" },
	{ "irq_handler_entry", "irq={number} handler={name}$" },
	{ "irq_handler_exit", "irq={number}" },
	{ "ipi_entry ipi_exit", "({name})$" },
	{ "ipi_entry ipi_exit", "reason={name}$" },
	{ "softirq_entry softirq_exit", "vec={number}" },
	{ "softirq_entry softirq_exit", "softirq={number}" },
	{ "nmi_handler", "{name}() delta_ns: {duration}" },
	{ "nmi_handler", "handler={name} delta_ns={duration}" },

	{ "hrtimer_start", "hrtimer={hex_number} {text}softexpires={duration}" },
	{ "hrtimer_expire_entry", "hrtimer={hex_number} function={name} now={duration}" },
	{ "hrtimer_expire_entry", "hrtimer={hex_number} now={duration} function={name}$" },
	{ "hrtimer_expire_entry", "hrtimer={hex_number} now={duration}" },
	{ "timer_expire_entry", "{text}function={name} now={text}$" },
	{ "timer_expire_entry", "{text}function={name} baseclk={text}$" },
	{ "timer_expire_entry", "{text}function={name}$" },
	{ "softirq_raise", "vec={number}" },
	{ "tasklet_entry", "tasklet={text} function={name}$" },
	{ "tasklet_entry", "tasklet={text} func={name}$" },
	{ "workqueue_queue_work", "work struct={hex_number}" },
	{ "workqueue_queue_work", "work={hex_number}" },
	{ "workqueue_execute_start", "work struct {hex_number}: function {name}$" },
	{ "workqueue_execute_start", "work={hex_number} function={name}$" },

	{ "cpu_idle cpu_frequency", "state={number} cpu_id={cpu}" },
	{ "power_start power_frequency", "type={duration} state={number} cpu_id={cpu}" },
	{ "power_start power_frequency", "type={duration} state={number}$" },
	{ "power_end", "cpu_id={cpu}" },
	{ "cpu_idle_miss", "cpu_id={cpu} state={number} type={name}$" },
	{ "cpu_idle_miss", "cpu_id={cpu} state={number} below={duration}" },
	{ "menu_select", "expected:{number} predicted {duration}" },
	{ "rpm_status", "name={name} status={number}$" },
	{ "rpm_status", "{name} status={old_name}$" },
	{ "runtime_pm_status", "{text}dev={name} status={old_name}$" },
	{ "runtime_pm_usage", "{text}dev={name} usage={duration}" },
	{ ATTEMPTS, "{name} flags-{hex_number} cnt-{duration}" },
	{ ATTEMPTS, "name={name} flags={number} usage_count={duration}" },
	{ "rpm_return_int", "name={name} ip={text} ret={number}" },
	{ "rpm_return_int", "{text}:{name} ret={number}$" },
	{ "wakelock_lock", "name={name} type={int}" },
	{ "wakelock_lock wakelock_unlock", "name={name}$" },
	{ WAKEUP_SOURCES, "name={name} state={text}$" },
	{ WAKEUP_SOURCES, "{name} state={text}$" },

	{ "sched_blocked_reason", "pid={tid} {text}caller={name}$" },
	{ "funcgraph_exit",
	  "func={name} depth={number} {text}calltime={hex_since} rettime={hex_duration}" },
	{ CALLS, "func={name} depth={number} duration={duration}$" },
	{ CALLS, "func={name} depth={number}" },
	{ "func_entry func_exit", "{text}$" },
	/* Kernels that hide their pointers, and wordings that we do not know. */
	{ "hrtimer_start hrtimer_expire_entry timer_expire_entry tasklet_entry power_end "
	  "workqueue_queue_work workqueue_execute_start",
	  "{text}$" },
};

static const struct {
	const char *name;
	enum capture capture;
	enum role role;
} placeholders[] = {
	{ "tid", CAPTURE_INT, ROLE_TID },
	{ "name", CAPTURE_TEXT, ROLE_NAME },
	{ "prio", CAPTURE_INT, ROLE_PRIO },
	{ "cpu", CAPTURE_INT, ROLE_CPU },
	{ "old_tid", CAPTURE_INT, ROLE_OLD_TID },
	{ "old_name", CAPTURE_TEXT, ROLE_OLD_NAME },
	{ "old_prio", CAPTURE_INT, ROLE_OLD_PRIO },
	{ "state", CAPTURE_STATE, ROLE_STATE },
	{ "success", CAPTURE_INT, ROLE_SUCCESS },
	{ "number", CAPTURE_INT, ROLE_NUMBER },
	{ "hex_number", CAPTURE_HEX, ROLE_NUMBER },
	{ "duration", CAPTURE_INT, ROLE_DURATION },
	{ "pid", CAPTURE_INT, ROLE_PID },
	{ "int", CAPTURE_INT, ROLE_NONE },
	{ "text", CAPTURE_TEXT, ROLE_NONE },
	{ "hex_since", CAPTURE_HEX, ROLE_SINCE },
	{ "hex_duration", CAPTURE_HEX, ROLE_DURATION },
};

static void compile(struct span text, struct wording *wording)
{
	bool closed = span_ends(text, "$");

	*wording = (struct wording){ 0 };
	text.end -= closed;
	for (struct wording_step *step = wording->steps;; step++) {
		struct span literal = span_split(&text, '{');
		struct span name = span_split(&text, '}');

		step->length = (uint8_t)span_length(literal);
		memcpy(step->literal, literal.start, step->length);
		memset(step->masks, 0xff, MIN(step->length, sizeof(step->masks)));
		step->capture = closed ? CAPTURE_END : CAPTURE_WORD_END;
		if (span_is_empty(name))
			return;
		for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
			if (span_equals(name, placeholders[i].name)) {
				step->capture = (uint8_t)placeholders[i].capture;
				step->role = (uint8_t)placeholders[i].role;
			}
		}
		if (step->capture == CAPTURE_TEXT && span_is_empty(text))
			step->capture = CAPTURE_REST;
		wording->roles |= ROLE_BIT(step->role);
	}
}

size_t wordings_of(struct span event, struct wording wordings[WORDING_LIMIT])
{
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(table); i++)
		for (struct span events = span_of(table[i].events); !span_is_empty(events);)
			if (span_same(span_split(&events, ' '), event) && count < WORDING_LIMIT)
				compile(span_of(table[i].text), &wordings[count++]);
	return count;
}

static inline bool literal_at(const struct wording_step *step, const char *at, const char *end)
{
	uint64_t differs =
		((load_u64(at, false) ^ load_u64(step->literal, false)) & step->masks[0]) |
		((load_u64(at + 8, false) ^ load_u64(step->literal + 8, false)) & step->masks[1]);

	return !differs && step->length <= end - at &&
	       (step->length <= sizeof(step->masks) ||
		memcmp(at, step->literal, step->length) == 0);
}

static bool take_state(struct span *text, int64_t *state)
{
	struct span word = { text->start, text->start };
	uint64_t raw;

	if (span_starts(*text, "0x") ? span_take_hex(text, &raw) :
				       span_take_int(text, (int64_t *)&raw)) {
		*state = task_state_of_number(raw);
		return true;
	}
	while (word.end < text->end && *word.end != ' ' && *word.end != ')')
		word.end++;
	text->start = word.end;
	*state = task_state_of_letters(word);
	return *state >= 0;
}

/* Text that was captured, and can be made longer if what follows it does not match. */
struct choice {
	const struct wording_step *step;
	struct span text;
};

static inline bool take_value(const struct wording_step *step, struct span *text, int64_t *value)
{
	if (step->capture == CAPTURE_INT)
		return take_short_int(text, value);
	if (step->capture == CAPTURE_HEX)
		return span_take_hex(text, (uint64_t *)value);
	if (span_length(*text) > 1 && (*text->start == 'R' || *text->start == 'S') &&
	    text->start[1] == ' ') {
		*value = *text->start++ == 'S' ? STATE_SLEEPING : 0;
		return true;
	}
	return take_state(text, value);
}

/* Makes the latest choice that can be longer end at the next place that could follow it. */
static size_t backtrack(struct choice *choices, size_t count, const char *end)
{
	for (; count; count--) {
		struct choice *last = &choices[count - 1];

		if (last->text.end < end &&
		    (last->text.end =
			     find_nearby(last->text.end + 1, end, last->step[1].literal[0])))
			break;
	}
	return count;
}

bool wording_match(const struct wording *wording, struct span text, struct name_cache *cache,
		   struct role_values *values)
{
	const struct wording_step *step = wording->steps;
	struct choice choices[WORDING_STEP_LIMIT];
	int tries_left = BACKTRACK_LIMIT;
	size_t count = 0;

	for (;; step++) {
		bool matches = literal_at(step, text.start, text.end);

		if (matches) {
			text.start += step->length;
			if (step->capture >= CAPTURE_TEXT) {
				const char *end = step->capture == CAPTURE_REST ?
							  text.end :
							  find_nearby(text.start, text.end,
								      step[1].literal[0]);

				matches = end != NULL;
				choices[count] = (struct choice){ step, { text.start, end } };
				count += matches;
				text.start = end;
			} else if (step->capture >= CAPTURE_INT) {
				matches = take_value(step, &text, &values->of[step->role]);
			} else if (span_is_empty(text) ||
				   (step->capture == CAPTURE_WORD_END && *text.start == ' ')) {
				break;
			} else {
				matches = false;
			}
		}
		if (UNLIKELY(!matches)) {
			if (!tries_left-- || !(count = backtrack(choices, count, text.end)))
				return false;
			step = choices[count - 1].step;
			text.start = choices[count - 1].text.end;
		}
	}
	values->present = wording->roles;
	for (size_t i = 0; i < count; i++)
		if (choices[i].step->role)
			values->of[choices[i].step->role] =
				name_cache_padded(cache, choices[i].text);
	return true;
}
