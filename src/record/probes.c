#include "record/probes.h"

#define BUFFER_SIZE ((size_t)4 << 20)
#define LARGE_BUFFER_SIZE ((size_t)32 << 20)
#define ALL_BUFFERS_SIZE ((size_t)256 << 20)

/* It calls the BPF programs of a tracepoint with four arguments, as sched_switch has. */
#define BPF_ENTRY "bpf_trace_run4"

/*
 * Sampling at the tick costs no interrupt, and leaves an idle or nohz_full CPU alone. Gives whether
 * a BPF program's frames could be told from the rest.
 */
static bool study_symbols(struct ranges *entries, struct span lines, struct text *tick_filter)
{
	static const char *const ticks[] = { "tick_sched_timer", "tick_nohz_highres_handler",
					     "tick_nohz_handler", NULL };
	static const char *const entry_names[] = { "asm_sysvec_",
						   "asm_common_interrupt",
						   "apic_timer_interrupt",
						   "el1h_64_irq",
						   "el0t_64_irq",
						   "el1_irq",
						   "el0_irq",
						   "__irq_svc",
						   "__irq_usr",
						   "handle_exception",
						   BPF_ENTRY,
						   NULL };
	bool is_in_entry = false;
	bool has_bpf_entry = false;

	text_add(tick_filter, "common_pid != 0 && (function == 0");
	for (uint64_t address; !span_is_empty(lines);) {
		struct span line = span_split(&lines, '\n');

		if (!span_take_hex(&line, &address) || span_is_empty(span_take_field(&line)))
			continue;
		struct span name = span_take_field(&line);
		if (is_in_entry)
			entries->items[entries->count - 1].high = (int64_t)address;
		is_in_entry = span_starts_any(name, entry_names) && !span_ends(name, "_handler");
		if (is_in_entry)
			ARRAY_PUSH(entries, (struct range){ (int64_t)address, (int64_t)address });
		has_bpf_entry |= address && span_equals(name, BPF_ENTRY);
		if (span_starts_any(name, ticks))
			text_printf(tick_filter, " || function == %#llx",
				    (unsigned long long)address);
	}
	text_add_char(tick_filter, ')');
	return has_bpf_entry;
}

struct sampler *probes_open(const struct description *description, bool at_every_switch,
			    struct ranges *entries, struct error *err)
{
	SCOPED(text) tick_filter = { 0 };
	bool knows_bpf = study_symbols(entries, text_span(&description->symbols), &tick_filter);
	const struct probe probes[PROBE_COUNT] = {
		/* The states are D and T. */
		[AT_BLOCK] = { "sched", "sched_switch", "prev_state & 6", true },
		[AT_TICK] = { "timer", "hrtimer_expire_entry", text_string(&tick_filter), true },
		/* A contended mutex holds 2. The ops are FUTEX_LOCK_PI and FUTEX_LOCK_PI2. */
		[AT_FUTEX] = { "syscalls", "sys_enter_futex",
			       "val == 2 || op == 6 || op == 134 || op == 13 || op == 141", true },
		/* The result is FILE_LOCK_DEFERRED. */
		[AT_FLOCK] = { "filelock", "flock_lock_inode", "ret == 1", true },
		[AT_POSIX_LOCK] = { "filelock", "posix_lock_inode", "ret == 1", true },
		[AT_OTHER_SWITCH] = { "sched", "sched_switch", "prev_pid != 0 && !(prev_state & 6)",
				      true },
		[AT_WAKE] = { "sched", "sched_waking", "common_pid != 0" },
	};
	const size_t count = at_every_switch ? PROBE_COUNT : AT_OTHER_SWITCH;
	const unsigned cpus = description->cpus;
	const size_t size =
		MIN(at_every_switch ? LARGE_BUFFER_SIZE : BUFFER_SIZE, ALL_BUFFERS_SIZE / cpus);
	/* With --stacks, perf builds a record for every switch anyway. */
	struct sampler *sampler = knows_bpf && !at_every_switch ?
					  sampler_open(probes, count, cpus, size, true, err) :
					  NULL;

	return sampler ?: sampler_open(probes, count, cpus, size, false, err);
}
