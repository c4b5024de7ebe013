#include "symbols/module_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEBUG_FOLDER "/usr/lib/debug"

struct search {
	struct module_file *file;
	const struct module_identity *identity;
	struct names *names;
	const char *build_id; /* or "" */
};

void perf_cache_add_path(struct text *out)
{
	const char *folder = getenv("PERF_BUILDID_DIR");

	if (folder)
		text_add(out, folder);
	else
		text_printf(out, "%s/.debug", getenv("HOME") ?: "");
}

/* perf pads a short build id with zeroes, and cuts a long one. */
static bool is_same_build(const char *stated, const char *own)
{
	size_t length = MIN(strlen(stated), strlen(own));

	return length && strncmp(stated, own, length) == 0 &&
	       !stated[length + strspn(stated + length, "0")];
}

/* Without a build id, only the user can vouch for a copy. */
static bool is_traced_file(const struct search *search, const struct binary *binary,
			   const char *path, bool is_vouched_for)
{
	const struct module_identity *identity = search->identity;
	struct stat status;

	if (*search->build_id)
		return is_same_build(search->build_id, binary_build_id(binary));
	if (identity->code_size &&
	    !binary_fits_mapping(binary, identity->code_offset, identity->code_size))
		return false;
	return is_vouched_for || (identity->code_size && stat(path, &status) == 0 &&
				  (!identity->inode || identity->inode == status.st_ino) &&
				  (!identity->written_s || status.st_mtime <= identity->written_s));
}

static void try_file(const struct search *search, const char *path, bool is_vouched_for)
{
	struct module_file *file = search->file;
	struct binary *binary = file->binary ? NULL : binary_open(path);

	if (!binary)
		return;
	if (is_traced_file(search, binary, path, is_vouched_for)) {
		*file = (struct module_file){ binary, names_keep(search->names, span_of(path)) };
		return;
	}
	if (*search->build_id || search->identity->code_size)
		file->failure = FILE_MISMATCHED;
	binary_close(binary);
}

static bool try_debug_file(struct binary *binary, struct text *path)
{
	struct binary *debug_file = binary_open(text_string(path));

	path->count = 0;
	if (debug_file && strcmp(binary_build_id(debug_file), binary_build_id(binary)) == 0) {
		binary_set_debug_file(binary, debug_file);
		return true;
	}
	binary_close(debug_file);
	return false;
}

/* By build id, and then by the name that objcopy --add-gnu-debuglink gave. */
static void find_debug_file(const struct module_file *file, const char *root)
{
	const char *id = binary_build_id(file->binary);
	const char *link = binary_debug_link(file->binary);
	struct span folder = span_through_last(span_of(file->path), '/');
	SCOPED(text) path = { 0 };

	if (!*id)
		return;
	text_printf(&path, "%s" DEBUG_FOLDER "/.build-id/%.2s/%s.debug", root, id, id + 2);
	if (try_debug_file(file->binary, &path) || !link)
		return;
	text_printf(&path, "%.*s%s", SPAN_ARGS(folder), link);
	if (try_debug_file(file->binary, &path))
		return;
	text_printf(&path, "%.*s.debug/%s", SPAN_ARGS(folder), link);
	try_debug_file(file->binary, &path);
}

/* Lines of "START SIZE NAME". Anyone can write to /tmp, so the file's owner matters. */
static bool read_generated(struct symbol_table *table, const char *root, int32_t pid,
			   const struct module_identity *identity, bool is_vouched_for)
{
	SCOPED(text) path = { 0 };
	AUTO_FREE char *line = NULL;
	struct stat status;
	size_t room = 0;
	uint64_t start;
	uint64_t size;

	text_printf(&path, "%s/tmp/perf-%d.map", root, pid);
	int fd = lstat(text_string(&path), &status) == 0 && S_ISREG(status.st_mode) ?
			 open(text_string(&path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) :
			 -1;
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	if (!file)
		return false;
	if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
	    !(is_vouched_for || !status.st_uid || status.st_uid == geteuid() ||
	      status.st_uid == identity->jit_owner)) {
		fclose(file);
		return false;
	}
	while (getline(&line, &room, file) > 0) {
		struct span rest = span_trimmed(span_at(line, strcspn(line, "\n")));

		if (!span_take_hex(&rest, &start) || !span_take(&rest, " ") ||
		    !span_take_hex(&rest, &size) || !span_take(&rest, " "))
			continue;
		symbol_table_add_sized(table, (struct listed_symbol){ start, size, rest });
	}
	fclose(file);
	return true;
}

void module_file_find(struct module_file *file, const struct module_identity *identity,
		      struct names *names, const char *symfs)
{
	const struct search search = { file, identity, names,
				       names_text(names, identity->build_id) ?: "" };
	const char *root = symfs ?: names_text(names, identity->root) ?: "";
	const char *path = names_text(names, identity->path);
	SCOPED(text) place = { 0 };

	if (identity->jit_pid &&
	    !read_generated(&file->generated, root, identity->jit_inner_pid ?: identity->jit_pid,
			    identity, symfs))
		read_generated(&file->generated, "", identity->jit_pid, identity, false);
	if (!path || *path == '[')
		return;
	file->failure = FILE_MISSING;
	text_printf(&place, "%s/%s", root, path + (*path == '/'));
	try_file(&search, text_string(&place), symfs);
	place.count = 0;
	text_printf(&place, "%s/%s", root, basename(path));
	if (symfs)
		try_file(&search, text_string(&place), true);
	if (identity->link)
		try_file(&search, names_text(names, identity->link), false);
	if (*root && (!symfs || *search.build_id))
		try_file(&search, path, false);
	place.count = 0;
	perf_cache_add_path(&place);
	if (strlen(search.build_id) > 2) {
		text_printf(&place, "/.build-id/%.2s/%s/elf", search.build_id, search.build_id + 2);
		try_file(&search, text_string(&place), false);
	}
	if (file->binary)
		find_debug_file(file, span_starts(span_of(file->path), root) ? root : "");
}

void module_file_clear(struct module_file *file)
{
	binary_close(file->binary);
	symbol_table_clear(&file->generated);
}
