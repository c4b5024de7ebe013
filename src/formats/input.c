#include "formats/input.h"

#include "base/scratch.h"

#include <unistd.h>

/* Free space is looked at each time that the temporary file has grown by this much. */
#define ROOM_STEP (UINT64_C(1) << 20)

bool input_may_expand_to(const struct input *input, uint64_t size, struct error *err)
{
	return size <= EXPANSION_FREE_SIZE || size / EXPANSION_LIMIT <= input->packed_size ||
	       error_set(err,
			 "unpacks to more than the limit of %d times its size; if it is a trace, "
			 "unpack it first",
			 EXPANSION_LIMIT);
}

bool input_has_room(const struct input *input, uint64_t size, struct error *err)
{
	if (size > UNPACKED_SIZE_LIMIT - input->spool_size)
		return error_set(err, "unpacks to more than the limit of %d GiB",
				 (int)(UNPACKED_SIZE_LIMIT >> 30));
	return input->spool_size % ROOM_STEP + size < ROOM_STEP ||
	       scratch_has_room(input->spool_size, size, err);
}

bool input_spool(struct input *input, const void *bytes, size_t size, struct error *err)
{
	if (!input_may_expand_to(input, input->spool_size + size - input->copied_size, err) ||
	    !input_has_room(input, size, err))
		return false;
	input->spool_size += size;
	if (!input->spools_behind)
		return scratch_append(&input->spool_fd, bytes, size, err);
	text_add_span(&input->unwritten, span_at(bytes, size));
	return input->unwritten.count < WRITE_BEHIND_SIZE ||
	       scratch_check(
		       write_behind_give(&input->writer, input->spool_fd, &input->unwritten, false),
		       err);
}

bool input_spool_behind(struct input *input, bool is_on, struct error *err)
{
	bool ok = scratch_check(write_behind_finish(&input->writer), err) &&
		  scratch_append(&input->spool_fd, input->unwritten.items, input->unwritten.count,
				 err);

	text_clear(&input->unwritten);
	input->spools_behind = is_on;
	return ok;
}

struct source input_spooled_since(const struct input *input, uint64_t start)
{
	return (struct source){ input->spool_fd, start, input->spool_size - start };
}

bool input_add_file(struct input *input, const char *path, struct source source, struct error *err)
{
	if (input->files.count == INPUT_FILE_LIMIT)
		return error_set(err, "holds more than the limit of %d files", INPUT_FILE_LIMIT);
	ARRAY_PUSH(&input->files, (struct input_file){ alloc_string(path, strlen(path)), source });
	return true;
}

void input_close(struct input *input)
{
	if (input->spool_fd)
		close(input->spool_fd);
	foreach (file, &input->files)
		free(file->path);
	foreach (fd, &input->descriptors)
		close(*fd);
	free(input->files.items);
	free(input->descriptors.items);
	*input = (struct input){ 0 };
}
