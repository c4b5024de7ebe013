#include "formats/tracedat/file.h"

#include "event/catalog.h"
#include "formats/format.h"

static name_id clock_in(const struct dat_file *file, struct span text)
{
	if (span_is_empty(text))
		return NAME_NONE;
	span_skip_past(&text, "[");
	text = span_trimmed(span_split(&text, ']'));
	return names_intern_unless_empty(file->info->names, text);
}

void dat_options_take_clock(struct dat_file *file, struct span text)
{
	name_id clock = clock_in(file, text);

	if (!clock)
		return;
	file->info->clock = clock;
	file->info->has_mixed_clocks |= file->buffer_clock && file->buffer_clock != clock;
	file->buffer_clock = clock;
}

void dat_read_processes(struct event_list *notes, struct span text)
{
	int64_t tid;
	int64_t pid;

	while (span_take_int(&text, &tid) && span_take(&text, " ") && span_take_int(&text, &pid) &&
	       span_take(&text, "\n"))
		if (tid_checked(tid) > 0)
			ARRAY_PUSH(notes,
				   event_thread_info(0, (int32_t)tid, tid_checked(pid), NAME_NONE));
}

static uint64_t track_key(name_id buffer, int64_t cpu)
{
	return (uint64_t)buffer << 32 | (uint32_t)cpu;
}

static void take_cpu_stats(struct dat_file *file, struct span text)
{
	struct dat_cpu_stats stats = { .buffer = file->options.stats_buffer };

	if (span_take(&text, PROCESSES_HEADING)) {
		dat_read_processes(&file->threads, text);
	} else if (span_take(&text, FACTS_HEADING)) {
		machine_add_facts(file->info->machine, text);
	} else if (span_take(&text, CODE_HEADING)) {
		if (file->info->wants_stacks)
			dat_read_code(&file->spaces, file->info, text);
	} else if (span_skip_past(&text, "Buffer: ")) {
		file->options.stats_buffer =
			names_intern(file->info->names, span_split(&text, '\n'));
	} else if (span_int_after(text, "CPU:", &stats.cpu)) {
		span_int_after(text, "\nentries:", &stats.records);
		span_int_after(text, "\nread events:", &stats.read);
		stats.records = add_saturating(stats.records, stats.read);
		span_int_after(text, "\noverrun:", &stats.overrun);
		span_int_after(text, "\ndropped events:", &stats.dropped);
		*KEYED_ADD(&file->options.stats, track_key(stats.buffer, stats.cpu)) = stats;
	}
}

/* "Linux host 6.1.0-59-amd64 x86_64" */
static void take_uname(struct dat_file *file, struct span text)
{
	span_split(&text, ' ');
	span_split(&text, ' ');
	file->info->kernel = release_name(file->info->names, span_split(&text, ' '));
	file->info->architecture = release_name(file->info->names, span_split(&text, ' '));
}

void dat_options_take(struct dat_file *file, unsigned id, struct cursor data)
{
	struct span text = cursor_as_text(data);

	if (id >= OPTION_LIMIT)
		return;
	file->options.seen[id] = true;
	switch (id) {
	case OPTION_DATE:
		dat_clock_add_offset(&file->clock, text, NS_PER_US);
		break;
	case OPTION_OFFSET:
		dat_clock_add_offset(&file->clock, text, 1);
		break;
	case OPTION_TSC2NSEC:
		dat_clock_read_tsc2nsec(&file->clock, data);
		break;
	case OPTION_TIME_SHIFT:
		dat_clock_read_time_shift(&file->clock, data);
		break;
	case OPTION_CPU_STATS:
		take_cpu_stats(file, text);
		break;
	case OPTION_TRACE_CLOCK:
		file->info->clock = clock_in(file, text) ?: file->info->clock;
		break;
	case OPTION_PROCESS_MAPS:
		dat_read_process_map(&file->spaces, file->info, text);
		break;
	case OPTION_UNAME:
		take_uname(file, text);
		break;
	case OPTION_CPU_COUNT:
		/* GPUVis's trace-cmd gave this number to the kernel's saved_tgids. */
		if (cursor_left(&data) == sizeof(uint32_t))
			file->info->cpus = cursor_u32(&data);
		else
			dat_read_processes(&file->threads, text);
		break;
	default:
		file->options.sections[id] = cursor_u64(&data);
	}
}

static enum time_unit unit_of(const struct dat_file *file)
{
	const char *clock = names_text(file->info->names, file->info->clock);

	if (!clock || file->clock.cycle_multiplier)
		return TIME_IN_NS;
	if (strcmp(clock, "x86-tsc") == 0 || strcmp(clock, "ppc-tb") == 0)
		return TIME_IN_CYCLES;
	if (strcmp(clock, "counter") == 0 || strcmp(clock, "uptime") == 0)
		return TIME_IN_TICKS;
	return TIME_IN_NS;
}

void dat_options_finish(struct dat_file *file)
{
	file->info->time_unit = unit_of(file);
	foreach (track, &file->tracks) {
		uint64_t key = track_key(file->buffers.items[track->buffer], track->cpu);
		const struct dat_cpu_stats *stats = KEYED_FIND(&file->options.stats, key);

		if (!stats)
			continue;
		track->dropped = (uint64_t)MAX(stats->dropped, 0);
		track->read = (uint64_t)MAX(stats->read, 0);
		file->info->stated_losses += (uint64_t)MAX(stats->overrun, 0) + track->dropped;
		/* No page marks what a full buffer drops while it is being read. */
		file->info->has_unmarked_losses |= track->dropped && track->read;
	}
}
