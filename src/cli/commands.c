#include "cli/commands.h"

extern const struct command summary_command;
extern const struct command why_command;
extern const struct command info_command;
extern const struct command stats_command;
extern const struct command top_command;
extern const struct command log_command;
extern const struct command hist_command;
extern const struct command blame_command;
extern const struct command flame_command;
extern const struct command events_command;
extern const struct command view_command;
extern const struct command record_command;
extern const struct command diff_command;
extern const struct command check_command;
extern const struct command export_command;
extern const struct command lttng_command;

const struct command *const commands[] = {
	&summary_command, &why_command,	  &info_command,
	&stats_command,	  &top_command,	  &log_command,
	&hist_command,	  &blame_command, &flame_command,
	&events_command,  &view_command,  &record_command,
	&diff_command,	  &check_command, &export_command,
	&lttng_command,	  NULL,
};

const struct command *command_find(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (strcmp((*command)->name, name) == 0)
			return *command;
	return NULL;
}

bool command_check_origin(const struct request *request, struct error *err)
{
	return request->question.origin != FROM_WAKEUP ||
	       error_set(err,
			 "%s follows wakers from sched_waking, so --from takes waking or timer",
			 request->command->name);
}
