/* Stacks and flame graphs, for the page. */
#include "chart/flame_page.h"
#include "chart/page.h"

void page_write_stack(struct text *out, const struct chart *chart, uint32_t stack)
{
	const struct model *model = chart->selection->model;
	name_id folded = stack ? stacks_folded(model_info(model)->stacks,
					       chart->tracks.stacks.items[stack - 1]) :
				 NAME_NONE;

	json_finish(out, json_words(model_name(model, folded) ?: ""));
}

void page_write_flame(struct text *out, struct viewer *viewer, uint32_t thread,
		      struct time_range stretch)
{
	const struct model *model = viewer->session->model;
	int32_t tid = model_thread(model, thread)->tid;
	struct query query = { ANY_LENGTH, .kinds = KINDS_OF_STATES,
			       .tids = { { &(struct range){ tid, tid }, thread != 0 } },
			       .begin = moment_at(stretch.start_ns),
			       .end = moment_at(stretch.end_ns) };
	struct selection selection;
	SCOPED(flame) flame;

	selection_borrow(&selection, &viewer->session->selection, &query);
	flame_init(&flame, &selection);
	flame_finish(&flame, &(struct error){ 0 });
	flame_write_rows(out, &flame, model);
	selection_give_back(&selection);
}
