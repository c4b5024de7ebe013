/* Compressed files and archives, through libarchive. */
#include "base/library.h"
#include "formats/arrival.h"
#include "formats/detect.h"

#include <archive.h>
#include <archive_entry.h>

#define NESTING_LIMIT 4
#define CHUNK_SIZE ((size_t)1 << 16)

/* clang-format off */
#define EACH_FUNCTION(X) \
	X(archive_entry_filetype) \
	X(archive_entry_pathname) \
	X(archive_entry_size) \
	X(archive_errno) \
	X(archive_error_string) \
	X(archive_filter_bytes) \
	X(archive_filter_count) \
	X(archive_format) \
	X(archive_read_data_block) \
	X(archive_read_free) \
	X(archive_read_new) \
	X(archive_read_next_header) \
	X(archive_read_open) \
	X(archive_read_set_format_option) \
	X(archive_read_support_filter_bzip2) \
	X(archive_read_support_filter_gzip) \
	X(archive_read_support_filter_lz4) \
	X(archive_read_support_filter_lzma) \
	X(archive_read_support_filter_xz) \
	X(archive_read_support_filter_zstd) \
	X(archive_read_support_format_empty) \
	X(archive_read_support_format_raw) \
	X(archive_read_support_format_tar) \
	X(archive_read_support_format_zip_streamable)
/* clang-format on */
LAZY_LIBRARY(lib, "libarchive.so.13", EACH_FUNCTION)

/* An archive that is being read. It must stay where it is. */
struct unpacker {
	struct arrival_source base;
	struct source source;
	bool is_outermost;
	uint64_t offset;
	struct archive *archive;
	struct archive_entry *entry;
	int status;	      /* of that entry's header */
	uint64_t entry_start; /* in the temporary file */
	uint8_t chunk[CHUNK_SIZE];
};

static la_ssize_t read_chunk(struct archive *archive, void *data, const void **bytes)
{
	struct unpacker *unpacker = data;
	size_t size = source_read(&unpacker->source, unpacker->offset, unpacker->chunk, CHUNK_SIZE);

	(void)archive;
	unpacker->offset += size;
	*bytes = unpacker->chunk;
	return (la_ssize_t)size;
}

/* Reads the first header. False if the source is not packed. */
static bool unpacker_open(struct unpacker *unpacker)
{
	struct archive *archive = unpacker->archive = lib.archive_read_new();

	/* Not "all", which would run outside programs on the strength of a file's first bytes. */
	lib.archive_read_support_filter_gzip(archive);
	lib.archive_read_support_filter_xz(archive);
	lib.archive_read_support_filter_lzma(archive);
	lib.archive_read_support_filter_zstd(archive);
	lib.archive_read_support_filter_bzip2(archive);
	lib.archive_read_support_filter_lz4(archive);
	lib.archive_read_support_format_tar(archive);
	lib.archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1");
	lib.archive_read_support_format_zip_streamable(archive);
	lib.archive_read_support_format_raw(archive);
	lib.archive_read_support_format_empty(archive);
	lib.archive_read_open(archive, unpacker, NULL, read_chunk, NULL);
	unpacker->status = lib.archive_errno(archive) ?
				   ARCHIVE_FATAL :
				   lib.archive_read_next_header(archive, &unpacker->entry);
	return lib.archive_filter_count(archive) != 1 ||
	       (lib.archive_format(archive) != ARCHIVE_FORMAT_RAW &&
		unpacker->status != ARCHIVE_EOF);
}

static void unpacker_free(struct arrival_source *base)
{
	struct unpacker *unpacker = (struct unpacker *)base;

	if (unpacker->archive)
		lib.archive_read_free(unpacker->archive);
	free(unpacker);
}

static struct unpacker *unpacker_new(struct source source)
{
	struct unpacker *unpacker = NEW(struct unpacker);

	unpacker->source = source;
	return unpacker;
}

static void note_damage(struct input *input, struct archive *archive)
{
	const char *cause = lib.archive_error_string(archive) ?: "cut short";

	/* Some of libarchive's messages end in a newline. */
	error_set_first(&input->damage, "it cannot be unpacked to its end (%.*s)",
			(int)strcspn(cause, "\n"), cause);
}

static bool unpack_nested(struct input *input, const char *path, struct source source,
			  unsigned depth, struct error *err);

/* Only what has been read counts, so that a long file is refused early. */
static void count_packed(struct input *input, const struct unpacker *unpacker)
{
	if (unpacker->is_outermost)
		input->packed_size = unpacker->offset;
}

static bool spool_block(struct arrival_source *base, struct input *input, struct error *err)
{
	static const uint8_t zeroes[CHUNK_SIZE];
	struct unpacker *unpacker = (struct unpacker *)base;
	const void *bytes;
	la_int64_t offset;
	size_t size;
	int status = lib.archive_read_data_block(unpacker->archive, &bytes, &size, &offset);

	count_packed(input, unpacker);
	if (status != ARCHIVE_OK && status != ARCHIVE_EOF)
		note_damage(input, unpacker->archive);
	if (status != ARCHIVE_OK)
		return false;
	/* The holes of a sparse file. */
	for (uint64_t done; (done = input->spool_size - unpacker->entry_start) < (uint64_t)offset;)
		if (!input_spool(input, zeroes, MIN(CHUNK_SIZE, (uint64_t)offset - done), err))
			return false;
	return input_spool(input, bytes, size, err);
}

/* Only a tracer's text is read from start to end. The other formats keep parts at their ends. */
static bool can_be_read_meanwhile(struct input *input, const struct unpacker *unpacker)
{
	return unpacker->is_outermost && !input->interrupted &&
	       lib.archive_format(unpacker->archive) == ARCHIVE_FORMAT_RAW &&
	       detect_format(&(struct input_file){
		       "", input_spooled_since(input, unpacker->entry_start) }) == &text_format;
}

static bool unpack_entry(struct input *input, struct unpacker *unpacker, const char *path,
			 unsigned depth, struct error *err)
{
	const uint64_t start = unpacker->entry_start = input->spool_size;
	struct error failure = { { 0 } };
	bool has_head = false;

	while (spool_block(&unpacker->base, input, &failure)) {
		if (has_head || input->spool_size - start < FORMAT_HEAD_SIZE)
			continue;
		has_head = true;
		unpacker->base = (struct arrival_source){ spool_block, unpacker_free,
							  unpacker->source.size };
		if (can_be_read_meanwhile(input, unpacker) && arrival_start(input, &unpacker->base))
			return input_add_file(input, path, input_spooled_since(input, start), err);
		input_spool_behind(input, true, &failure);
	}
	input_spool_behind(input, false, &failure);
	if (error_is_set(&failure))
		return error_set(err, "%s", failure.text);
	return unpack_nested(input, path, input_spooled_since(input, start), depth + 1, err);
}

static bool unpack_entries(struct input *input, struct unpacker *unpacker, const char *path,
			   unsigned depth, struct error *err)
{
	struct archive *archive = unpacker->archive;

	if (depth == NESTING_LIMIT)
		return error_set(err, "is packed more than %d levels deep", NESTING_LIMIT);
	while (unpacker->status == ARCHIVE_OK || unpacker->status == ARCHIVE_WARN) {
		struct archive_entry *entry = unpacker->entry;
		const char *name = lib.archive_entry_pathname(entry);
		bool ok;

		count_packed(input, unpacker);
		if (lib.archive_format(archive) == ARCHIVE_FORMAT_RAW || !name)
			name = path;
		if (lib.archive_entry_filetype(entry) == AE_IFREG)
			ok = input_has_room(input, (uint64_t)MAX(lib.archive_entry_size(entry), 0),
					    err) &&
			     unpack_entry(input, unpacker, name, depth, err);
		else /* it takes no room, but it does take time */
			ok = input_may_expand_to(
				input, (uint64_t)lib.archive_filter_bytes(archive, 0), err);
		if (!ok || error_is_set(&input->damage) || input->arrival)
			return ok;
		unpacker->status = lib.archive_read_next_header(archive, &unpacker->entry);
	}
	if (unpacker->status != ARCHIVE_EOF)
		note_damage(input, archive);
	return true;
}

static bool unpack_nested(struct input *input, const char *path, struct source source,
			  unsigned depth, struct error *err)
{
	bool is_plain = detect_by_signature(&source);
	struct error missing;

	if (!is_plain && !lib_load(&missing)) {
		is_plain = detect_format(&(struct input_file){ (char *)path, source });
		if (!is_plain)
			return error_set(err, "is not an uncompressed trace, and unpacking %s",
					 missing.text);
	}
	struct unpacker *unpacker = unpacker_new(source);
	unpacker->is_outermost = !depth;
	bool ok = is_plain || !unpacker_open(unpacker) ?
			  input_add_file(input, path, source, err) :
			  unpack_entries(input, unpacker, path, depth, err);
	if (!input->arrival)
		unpacker_free(&unpacker->base);
	return ok;
}

bool unpack_source(struct input *input, struct source source, struct error *err)
{
	bool ok = unpack_nested(input, "", source, 0, err);

	input->packed_size = source.size;
	return ok;
}

bool unpack_recognises(struct source source)
{
	struct unpacker *unpacker = unpacker_new(source);
	bool is_packed = lib_load(&(struct error){ 0 }) ? unpacker_open(unpacker) :
							  source_is_binary(&source);

	unpacker_free(&unpacker->base);
	return is_packed;
}
