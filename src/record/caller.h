/* The user who called sudo, in whose name the command runs and the file is kept. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* Reading and recording both take files for each CPU. The command gets the old limit. */
void caller_raise_file_limit(void);
/* Gives its pid, or 0. It starts with no signal blocked or ignored. */
pid_t caller_run(char *const *words, struct error *err);
/* The user that the command runs as. */
uid_t caller_uid(void);
/* Gives the file to that user alone, as it holds the kernel's addresses. */
void caller_own(int fd);
