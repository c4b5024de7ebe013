#include "chart/flame_page.h"
#include "cli/run.h"

static bool run_flame(struct run *run, struct error *err)
{
	struct replacement file = { 0 };
	SCOPED(flame) flame = { 0 };
	bool ok = (!run->request->output || output_file_open(run, &file, err)) &&
		  flame_run(&flame, &run->session, err);

	run_end_progress(run);
	if (ok && run->request->output) {
		flame_page_write(&flame, &run->session, &file);
		ok = run_blame_output(run, replacement_commit(&file, err));
	} else if (ok) {
		flame_write(&flame, &run->session);
	}
	replacement_abandon(&file);
	return ok;
}

static bool check_flame(const struct request *request, struct error *err)
{
	const kind_set of_threads = KINDS_OF_STATES | KINDS_OF_ROUNDS | KINDS_OF_LOCKS |
				    KIND_BIT(KIND_SYSCALL) | KIND_BIT(KIND_TRANSACTION);

	if (request->output &&
	    (request->format != FORMAT_TEXT || request->question.limit != NO_LIMIT))
		return error_set(
			err, "-o writes a page with all stacks; leave out --format and --limit");
	if (request->has_origin)
		return error_set(err, "flame counts a sleep until its wake; leave out --from");
	return !(request->question.query.kinds & ~of_threads) ||
	       error_set(err, "flame shows a thread's own time, so --of takes states, waits, "
			      "rounds, syscalls, locks or binder");
}

const struct command flame_command = {
	.name = "flame",
	.answers = "time by stack, on and off the CPU",
	.description = "Adds up the selected threads' time by stack. Off-CPU time goes to the "
		       "stack of the switch-out, and running time is divided among the samples. "
		       "With --of rounds, syscalls, locks or binder, only the time inside those "
		       "intervals counts. -o writes an interactive flame graph as one HTML file, "
		       "and --format folded prints folded stacks for other tools.",
	.examples = { { "flame -o flame.html --comm audio trace.dat", "where audio's time went" },
		      { "flame --of rounds --min 10ms --comm audio trace.dat",
			"only in its long rounds" },
		      { "flame --kind running --format folded trace.dat",
			"a CPU profile, for other tools" } },
	.option_sets = (OPTIONS_OF_VIEWS & ~OPTIONS_WINDOWS) | OPTIONS_OUTPUT,
	.shows_stacks = true,
	.check = check_flame,
	.run = run_flame,
};
