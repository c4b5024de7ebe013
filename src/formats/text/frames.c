#include "formats/text/frames.h"

#define FIRST_KERNEL_ADDRESS UINT64_C(0xff00000000000000)

bool line_is_frame(struct span line)
{
	bool is_tabbed = span_starts(line, "\t");
	uint64_t address;

	span_skip_blanks(&line);
	if (span_starts(line, "=> "))
		return true;
	return span_take_hex(&line, &address) &&
	       (span_is_empty(line) || (*line.start == ' ' && (is_tabbed || span_ends(line, ")"))));
}

static struct span without_offset(struct span name)
{
	name.end = span_find(name, "+0x") ?: name.end;
	return name;
}

/* Takes the parentheses at the end, which may hold others, as in "(/bin/a (deleted))". */
static struct span take_file(struct span *line)
{
	unsigned depth = 0;

	for (const char *at = line->end - 1; span_ends(*line, ")") && at > line->start; at--) {
		depth += *at == ')';
		if (*at == '(' && !--depth && at[-1] == ' ') {
			struct span file = { at + 1, line->end - 1 };

			line->end = at - 1;
			return file;
		}
	}
	return span_of("");
}

/* A module may be compressed, as in "ext4.ko.xz". */
static bool is_kernel_file(struct span path)
{
	struct span name = { span_through_last(path, '/').end, path.end };

	return span_starts(path, "[kernel") || span_ends(name, "vmlinux") ||
	       span_ends(name, ".ko") || span_find(name, ".ko.");
}

static struct stack_frame parse_of_perf(struct span line, struct names *names)
{
	uint64_t address = 0;

	span_take_hex(&line, &address);
	struct span file = take_file(&line);
	struct span name = span_trimmed(without_offset(line));
	bool is_in_kernel = address >= FIRST_KERNEL_ADDRESS || is_kernel_file(file);

	name.end = span_find(name, "@") ?: name.end;
	return (struct stack_frame){ span_is_empty(name) || span_equals(name, "[unknown]") ?
					     names_intern_address(names, address) :
					     names_intern(names, name),
				     is_in_kernel	      ? NAMED_IN_KERNEL :
				     path_is_of_runtime(file) ? NAMED_IN_RUNTIME :
								NAMED_IN_PROGRAM };
}

struct stack_frame frame_parse(struct span line, bool is_user, const struct trace_info *info)
{
	uint32_t module = is_user ? NAMED_IN_PROGRAM : NAMED_IN_KERNEL;
	uint64_t address;

	span_skip_blanks(&line);
	if (!span_take(&line, "=> "))
		return parse_of_perf(line, info->names);
	span_skip_blanks(&line);
	struct span rest = line;
	/* With the option sym-userobj: "/usr/lib/libc.so.6[+0x9a3c1]" */
	struct span path = span_split(&rest, '[');
	if (is_user && span_take(&rest, "+") && span_take_hex(&rest, &address))
		return (struct stack_frame){ address,
					     modules_add(stacks_modules(info->stacks),
							 &(struct module_identity){
								 names_intern(info->names, path),
								 .base = FROM_CODE_MAPPING }) };
	rest = line;
	if ((span_take(&rest, "<") || span_take(&rest, "(")) && span_take_hex(&rest, &address))
		return (struct stack_frame){ names_intern_address(info->names, address), module };
	return (struct stack_frame){
		names_intern(info->names, without_offset(span_split(&line, ' '))), module
	};
}
