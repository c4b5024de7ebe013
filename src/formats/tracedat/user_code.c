/* docs/record.md describes the lines that record writes. */
#include "formats/tracedat/file.h"

#include "event/catalog.h"

struct module_numbers {
	ARRAY(uint32_t); /* ours, by the file's */
};

static bool take_numbers(struct span *line, uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!span_take_hex(line, &numbers[i]) ||
		    !(span_is_empty(*line) || span_take(line, " ")))
			return false;
	return true;
}

static void read_module(struct module_numbers *numbers, const struct trace_info *info,
			struct span line)
{
	struct span build_id = span_split(&line, ' ');
	struct module_identity identity = { 0 };

	if (!span_equals(build_id, "-"))
		identity.build_id = names_intern(info->names, build_id);
	identity.path = names_intern(info->names, line);
	ARRAY_PUSH(numbers, modules_add(stacks_modules(info->stacks), &identity));
}

void dat_read_code(struct spaces *spaces, const struct trace_info *info, struct span text)
{
	enum { MODULE, OFFSET, START, END, PID, SINCE, NUMBER_COUNT };
	AUTO_FREE struct module_numbers modules = { 0 };
	uint64_t numbers[NUMBER_COUNT];

	while (!span_is_empty(text)) {
		struct span line = span_split(&text, '\n');

		if (span_take(&line, "file ")) {
			read_module(&modules, info, line);
		} else if (span_take(&line, "generated ") && take_numbers(&line, numbers, 1)) {
			ARRAY_PUSH(
				&modules,
				modules_add(stacks_modules(info->stacks),
					    &(struct module_identity){
						    .jit_pid = tid_checked((int64_t)numbers[0]) }));
		} else if (span_take(&line, "function ")) {
			if (!take_numbers(&line, numbers, OFFSET + 1) ||
			    numbers[MODULE] >= modules.count)
				continue;
			struct span name = span_split(&line, '\t');
			modules_add_function(stacks_modules(info->stacks),
					     modules.items[numbers[MODULE]], numbers[OFFSET], name,
					     line);
		} else if (span_take(&line, "map ") && take_numbers(&line, numbers, NUMBER_COUNT) &&
			   numbers[MODULE] < modules.count) {
			spaces_map(spaces, tid_checked((int64_t)numbers[PID]),
				   time_clamped(numbers[SINCE]),
				   (struct code_mapping){ numbers[START], numbers[END],
							  numbers[OFFSET],
							  modules.items[numbers[MODULE]] });
		}
	}
}

/* "PID COUNT NAME", and then "START END PATH" for each mapping of a file. */
void dat_read_process_map(struct spaces *spaces, const struct trace_info *info, struct span text)
{
	struct module_identity identity = { .base = FROM_LOAD_ADDRESS };
	struct span line = span_split(&text, '\n');
	uint64_t loaded_at = 0;
	uint64_t range[2];
	uint64_t pid;

	if (!take_numbers(&line, &pid, 1))
		return;
	while (!span_is_empty(text)) {
		line = span_split(&text, '\n');
		if (!take_numbers(&line, range, COUNT_OF(range)))
			continue;
		name_id path = names_intern(info->names, line);
		loaded_at = path == identity.path ? loaded_at : range[0];
		identity.path = path;
		spaces_map(spaces, tid_checked((int64_t)pid), 0,
			   (struct code_mapping){
				   range[0], range[1], range[0] - loaded_at,
				   modules_add(stacks_modules(info->stacks), &identity) });
	}
}
