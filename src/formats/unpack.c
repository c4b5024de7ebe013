#include "formats/unpack.h"

#include <archive.h>
#include <archive_entry.h>

#define NESTING_LIMIT 4
#define CHUNK_SIZE ((size_t)1 << 16)

/* What libarchive reads from. */
struct feed {
	struct source source;
	uint64_t offset;
	uint64_t *progress; /* optional; follows the offset */
	uint8_t chunk[CHUNK_SIZE];
};

static la_ssize_t feed_read(struct archive *archive, void *data, const void **bytes)
{
	struct feed *feed = data;
	size_t size = source_read(&feed->source, feed->offset, feed->chunk, sizeof(feed->chunk));

	(void)archive;
	feed->offset += size;
	if (feed->progress)
		*feed->progress = feed->offset;
	*bytes = feed->chunk;
	return (la_ssize_t)size;
}

static struct archive *open_archive(struct feed *feed)
{
	struct archive *archive = archive_read_new();

	/* Not "all", which would run outside programs on the strength of a file's first bytes. */
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_lzma(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_lz4(archive);
	archive_read_support_format_tar(archive);
	archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1");
	archive_read_support_format_zip_streamable(archive);
	archive_read_support_format_raw(archive);
	archive_read_support_format_empty(archive);
	archive_read_open(archive, feed, NULL, feed_read, NULL);
	return archive;
}

static int read_first_header(struct archive *archive, struct archive_entry **entry)
{
	return archive_errno(archive) ? ARCHIVE_FATAL : archive_read_next_header(archive, entry);
}

/* `status` is that of the first header. */
static bool is_plain(struct archive *archive, int status)
{
	return archive_filter_count(archive) == 1 &&
	       (archive_format(archive) == ARCHIVE_FORMAT_RAW || status == ARCHIVE_EOF);
}

static void note_damage(struct input *input, struct archive *archive)
{
	const char *cause = archive_error_string(archive);

	error_set_first(&input->damage, "it cannot be unpacked to its end (%s)",
			cause ? cause : "cut short");
}

static bool unpack_nested(struct input *input, const char *path, struct source source,
			  unsigned depth, struct error *err);

static bool unpack_entry(struct input *input, struct archive *archive, const char *path,
			 unsigned depth, struct error *err)
{
	uint8_t *chunk = alloc_zeroed(CHUNK_SIZE, 1);
	uint64_t start = input->spool_size;
	const void *bytes;
	la_int64_t offset;
	size_t size;
	bool ok = true;
	int status;

	while (ok &&
	       (status = archive_read_data_block(archive, &bytes, &size, &offset)) == ARCHIVE_OK) {
		/* The holes of a sparse file. */
		while (ok && input->spool_size - start < (uint64_t)offset)
			ok = input_spool(
				input, chunk,
				MIN(CHUNK_SIZE, (uint64_t)offset - (input->spool_size - start)),
				err);
		ok = ok && input_spool(input, bytes, size, err);
	}
	free(chunk);
	if (ok && status != ARCHIVE_EOF)
		note_damage(input, archive);
	return ok && unpack_nested(input, path, input_spooled_since(input, start), depth + 1, err);
}

static bool unpack_nested(struct input *input, const char *path, struct source source,
			  unsigned depth, struct error *err)
{
	struct feed *feed = NEW(struct feed);
	struct archive_entry *entry;
	struct archive *archive;
	bool ok = true;
	int status;

	feed->source = source;
	/* Only what has been read counts, so that a long file is refused early. */
	feed->progress = depth ? NULL : &input->packed_size;
	archive = open_archive(feed);
	status = read_first_header(archive, &entry);
	if (is_plain(archive, status)) {
		ok = input_add_file(input, path, source, err);
		status = ARCHIVE_EOF;
	} else if (depth == NESTING_LIMIT) {
		ok = error_set(err, "is packed more than %d levels deep", NESTING_LIMIT);
	}
	while (ok && (status == ARCHIVE_OK || status == ARCHIVE_WARN)) {
		const char *name = archive_entry_pathname(entry);

		if (archive_format(archive) == ARCHIVE_FORMAT_RAW || !name)
			name = path;
		if (archive_entry_filetype(entry) == AE_IFREG)
			ok = input_has_room(input, (uint64_t)MAX(archive_entry_size(entry), 0),
					    err) &&
			     unpack_entry(input, archive, name, depth, err);
		else /* it takes no room, but it does take time */
			ok = input_may_expand_to(input, (uint64_t)archive_filter_bytes(archive, 0),
						 err);
		status = !ok || error_is_set(&input->damage) ?
				 ARCHIVE_EOF :
				 archive_read_next_header(archive, &entry);
	}
	if (ok && status != ARCHIVE_EOF)
		note_damage(input, archive);
	archive_read_free(archive);
	free(feed);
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
	struct feed *feed = NEW(struct feed);
	struct archive_entry *entry;
	struct archive *archive;
	bool is_packed;

	feed->source = source;
	archive = open_archive(feed);
	is_packed = !is_plain(archive, read_first_header(archive, &entry));
	archive_read_free(archive);
	free(feed);
	return is_packed;
}
