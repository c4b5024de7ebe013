/* Compressed files and archives, through libarchive. */
#include "base/library.h"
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
	struct source source;
	uint64_t *progress; /* optional; follows the offset */
	uint64_t offset;
	struct archive *archive;
	struct archive_entry *entry;
	int status; /* of that entry's header */
	uint8_t chunk[CHUNK_SIZE];
};

static la_ssize_t read_chunk(struct archive *archive, void *data, const void **bytes)
{
	struct unpacker *unpacker = data;
	size_t size = source_read(&unpacker->source, unpacker->offset, unpacker->chunk, CHUNK_SIZE);

	(void)archive;
	unpacker->offset += size;
	if (unpacker->progress)
		*unpacker->progress = unpacker->offset;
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

static void unpacker_clear(struct unpacker *unpacker)
{
	if (unpacker->archive)
		lib.archive_read_free(unpacker->archive);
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

static bool unpack_entry(struct input *input, struct archive *archive, const char *path,
			 unsigned depth, struct error *err)
{
	static uint8_t zeroes[CHUNK_SIZE];
	uint64_t start = input->spool_size;
	const void *bytes;
	la_int64_t offset;
	size_t size;
	bool ok = true;
	int status;

	while (ok && (status = lib.archive_read_data_block(archive, &bytes, &size, &offset)) ==
			     ARCHIVE_OK) {
		/* The holes of a sparse file. */
		while (ok && input->spool_size - start < (uint64_t)offset)
			ok = input_spool(
				input, zeroes,
				MIN(CHUNK_SIZE, (uint64_t)offset - (input->spool_size - start)),
				err);
		ok = ok && input_spool(input, bytes, size, err);
	}
	if (ok && status != ARCHIVE_EOF)
		note_damage(input, archive);
	return ok && unpack_nested(input, path, input_spooled_since(input, start), depth + 1, err);
}

static bool unpack_nested(struct input *input, const char *path, struct source source,
			  unsigned depth, struct error *err)
{
	/* Only what has been read counts, so that a long file is refused early. */
	SCOPED(unpacker) unpacker = { source, depth ? NULL : &input->packed_size };
	bool is_plain = detect_by_signature(&source);
	struct error missing;

	if (!is_plain && !lib_load(&missing)) {
		is_plain = detect_format(&(struct input_file){ (char *)path, source });
		if (!is_plain)
			return error_set(err, "is no plain trace, and unpacking %s", missing.text);
	}
	if (is_plain || !unpacker_open(&unpacker))
		return input_add_file(input, path, source, err);
	if (depth == NESTING_LIMIT)
		return error_set(err, "is packed more than %d levels deep", NESTING_LIMIT);
	while (unpacker.status == ARCHIVE_OK || unpacker.status == ARCHIVE_WARN) {
		struct archive_entry *entry = unpacker.entry;
		const char *name = lib.archive_entry_pathname(entry);
		struct archive *archive = unpacker.archive;
		bool ok;

		if (lib.archive_format(archive) == ARCHIVE_FORMAT_RAW || !name)
			name = path;
		if (lib.archive_entry_filetype(entry) == AE_IFREG)
			ok = input_has_room(input, (uint64_t)MAX(lib.archive_entry_size(entry), 0),
					    err) &&
			     unpack_entry(input, archive, name, depth, err);
		else /* it takes no room, but it does take time */
			ok = input_may_expand_to(
				input, (uint64_t)lib.archive_filter_bytes(archive, 0), err);
		if (!ok || error_is_set(&input->damage))
			return ok;
		unpacker.status = lib.archive_read_next_header(archive, &unpacker.entry);
	}
	if (unpacker.status != ARCHIVE_EOF)
		note_damage(input, unpacker.archive);
	return true;
}

bool unpack_source(struct input *input, struct source source, struct error *err)
{
	bool ok = unpack_nested(input, "", source, 0, err);

	input->packed_size = source.size;
	return ok;
}

bool unpack_recognises(struct source source)
{
	SCOPED(unpacker) unpacker = { source };

	return lib_load(&(struct error){ 0 }) && unpacker_open(&unpacker);
}
