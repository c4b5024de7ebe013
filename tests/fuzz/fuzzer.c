/*
 * Runs the whole program on each input. WHYLATE_FUZZ_COMMANDS has a command line on each line, and
 * the input's length picks one. In it the word FILE is the input as a file, or as a folder if it
 * starts with the mark below; the word TEXT is the input itself.
 */
#include "base/alloc.h"
#include "cli/program.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_MARK "\n--file "
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define WORD_LIMIT 32

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef ARRAY(char *) path_list;

static void write_file(path_list *written, const char *path, const char *bytes, size_t size)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	if (fd < 0)
		return;
	ARRAY_PUSH(written, strdup(path));
	if (write(fd, bytes, size) != (ssize_t)size)
		abort();
	close(fd);
}

static const char *lay_out(path_list *written, const char *text, size_t size)
{
	const size_t mark_size = strlen(FILE_MARK);
	const char *end = text + size;

	if (strncmp(text, FILE_MARK, mark_size) != 0) {
		write_file(written, "trace", text, size);
		return "trace";
	}
	mkdir("folder", 0700);
	while (text) {
		const char *name = text + mark_size;
		size_t length = strspn(name, NAME_LETTERS);
		const char *bytes = MIN(name + length + 1, end);
		char path[80];

		text = memmem(bytes, (size_t)(end - bytes), FILE_MARK, mark_size);
		snprintf(path, sizeof(path), "folder/%.*s", (int)length, name);
		write_file(written, path, bytes, (size_t)((text ? text : end) - bytes));
	}
	return "folder";
}

static char *choose_command(size_t choice)
{
	const char *lines = getenv("WHYLATE_FUZZ_COMMANDS");
	size_t count = 1;

	if (!lines)
		abort();
	for (const char *at = lines; *at; at++)
		count += *at == '\n';
	for (choice %= count; choice; choice--)
		lines = strchrnul(lines, '\n') + 1;
	return strndup(lines, strcspn(lines, "\n"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = alloc_string((const char *)data, size);
	char *command = choose_command(size);
	char *words[WORD_LIMIT + 1] = { "whylate" };
	path_list written = { 0 };
	char *rest = command;
	int count = 1;

	while (rest && count < WORD_LIMIT) {
		char *word = strsep(&rest, " ");

		if (strcmp(word, "FILE") == 0)
			word = (char *)lay_out(&written, text, size);
		words[count++] = strcmp(word, "TEXT") == 0 ? text : word;
	}
	whylate_main(count, words);
	for (size_t i = 0; i < written.count; i++) {
		unlink(written.items[i]);
		free(written.items[i]);
	}
	free(written.items);
	free(command);
	free(text);
	return 0;
}
