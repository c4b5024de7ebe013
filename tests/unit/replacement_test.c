#include "base/replacement.h"
#include "unit.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* As the guardian of `record --count` does, if the recorder is killed while it saves a later file.
 */
static void a_forked_process_removes_a_later_temporary_file(void **state)
{
	char folder[] = "/tmp/whylate-test-XXXXXX";
	struct replacement file;
	struct error err;
	int ends[2] = { -1, -1 };
	char byte;

	(void)state;
	assert_true(mkdtemp(folder) && chdir(folder) == 0 && pipe(ends) == 0);
	assert_true(replacement_open(&file, "first", (struct audience){ 0 }, &err));
	pid_t guardian = fork();
	if (!guardian) {
		close(ends[1]);
		if (read(ends[0], &byte, 1) == 0)
			replacement_abandon(&(struct replacement){ 0 });
		_exit(0);
	}
	assert_true(replacement_commit(&file, &err) && unlink("first") == 0);
	assert_true(replacement_open(&file, "second", (struct audience){ 0 }, &err));
	close(ends[1]);
	assert_int_equal(waitpid(guardian, NULL, 0), guardian);
	assert_int_equal(rmdir(folder), 0);
	replacement_abandon(&file);
}

RUN_TESTS(cmocka_unit_test(a_forked_process_removes_a_later_temporary_file))
