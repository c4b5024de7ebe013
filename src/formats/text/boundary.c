/* Where a text may be cut into blocks. */
#include "formats/text/block.h"

/*
 * Before an event, so that its call stack and any lines that a name's newline made stay with it,
 * and not after a loss notice, which takes its time from that event.
 */
static const char *find_boundary(struct span text)
{
	bool may_follow = false;

	span_split(&text, '\n');
	while (memchr(text.start, '\n', span_length(text))) {
		const char *start = text.start;
		struct span line = line_cleaned(span_split(&text, '\n'));
		struct loss_notice loss;

		if (may_follow && line_is_event(line))
			return start;
		may_follow = (span_is_empty(line) || span_length(line) >= SHORT_NAME_SIZE) &&
			     !loss_notice_parse(line, &loss);
	}
	return NULL;
}

uint64_t block_boundary(const struct source *source, uint64_t offset)
{
	for (size_t size = 1024;; size *= 8) {
		SCOPED(blob) ahead = source_load(source, offset, size);
		struct span text = blob_text(ahead);
		const char *found = find_boundary(text);

		if (!found && ahead.size < size) {
			found = text.end;
		} else if (!found && size >= LINE_LENGTH_LIMIT) {
			found = memrchr(text.start, '\n', ahead.size);
			found = found ? found + 1 : text.end;
		}
		if (found)
			return MIN(offset + (uint64_t)(found - text.start), source->size);
	}
}
