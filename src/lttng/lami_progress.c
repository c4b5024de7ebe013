#include "lttng/lami_progress.h"

static void write_line(struct lami_progress *progress, struct output *out, float done)
{
	progress->written = done;
	text_printf(&out->text, "%.2f\n", done);
	output_flush(out);
}

/* It must not go back, and the number of passes is not known, so each pass does half the rest. */
void lami_progress_write(struct lami_progress *progress, struct output *out, float done)
{
	if (done < progress->pass_done)
		progress->pass_start = progress->written;
	progress->pass_done = done;
	done = progress->pass_start + (1 - progress->pass_start) * done / 2;
	if (done >= progress->written + 0.01F)
		write_line(progress, out, done);
}

void lami_progress_finish(struct lami_progress *progress, struct output *out)
{
	write_line(progress, out, 1);
}
