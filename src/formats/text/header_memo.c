#include "formats/text/header_memo.h"

void header_memo_add(struct header_memo *memo, struct span line, const struct line_header *header,
		     const struct event *event)
{
	struct span time = { header->time_start, header->body.start - 1 };
	struct header_memo_entry *entry;
	struct span seconds;
	size_t length;

	if (!header->time_start || event->cpu == CPU_NONE)
		return;
	length = (size_t)(header->time_start - line.start);
	seconds = span_split(&time, '.');
	if (length < 8 || length > MEMO_PREFIX_LIMIT || span_length(seconds) > 16)
		return;
	memo->prefix_length = length;
	memo->second_digits = span_length(seconds);
	memo->fraction_digits = span_length(time);
	memo->ns_per_fraction = 1;
	for (size_t digit = memo->fraction_digits; digit < 9; digit++)
		memo->ns_per_fraction *= 10;
	entry = header_memo_slot(memo, line.start);
	*entry = (struct header_memo_entry){ .tid = event->tid,
					     .pid = event->pid,
					     .comm = event->comm,
					     .cpu = event->cpu,
					     .context = event->context,
					     .buffer = event->buffer,
					     .dialect = (uint8_t)header->dialect,
					     .length = (uint8_t)length };
	memcpy(entry->prefix, line.start, length);
}
