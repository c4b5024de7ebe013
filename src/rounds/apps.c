#include "rounds/apps.h"

#include "base/sort.h"

void apps_on_clue(struct apps *apps, const struct clue *clue, uint32_t depth)
{
	frames_on_clue(apps, clue, depth);
	launches_on_clue(apps, clue);
}

void apps_clear(struct apps *apps)
{
	free(apps->slices.items);
	free(apps->open.items);
	KEYED_CLEAR(&apps->timeline);
	for (size_t source = 0; source < VSYNC_SOURCES; source++)
		free(apps->vsyncs[source].items);
	free(apps->launches.items);
	free(apps->rounds.items);
	KEYED_CLEAR(&apps->threads);
	*apps = (struct apps){ apps->history };
}

static int compare_rounds(const void *a, const void *b)
{
	const struct app_round *left = a;
	const struct app_round *right = b;

	return COMPARE(left->round.thread, right->round.thread)		?:
		       COMPARE(left->kind, right->kind)			?:
		       COMPARE(left->round.end_ns, right->round.end_ns) ?:
		       COMPARE(left->round.start_ns, right->round.start_ns);
}

static void find_usual(const struct apps *apps, struct app_series *series)
{
	const struct app_round *rounds = apps->rounds.items + series->first;
	AUTO_FREE struct sample sample = { 0 };

	for (const struct app_round *app = rounds; app < rounds + series->count; app++) {
		series->late += app->is_late;
		series->baseline.longest_ns =
			MAX(series->baseline.longest_ns, round_length(&app->round));
		if (!(app->round.flags & ROUND_INCOMPLETE))
			sample_add(&sample,
				   (struct sampled){ round_length(&app->round), app->round.end_ns,
						     app->round.waiting_ns });
	}
	baseline_find(&series->baseline, &sample, &(struct rhythm){ 0 });
	series->usual =
		series->first +
		(uint32_t)FIRST_WHERE(i, 0, series->count,
				      rounds[i].round.end_ns >= series->baseline.usual_end_ns);
}

/* The system's own windows draw while any app is in front. */
static bool is_of_system(const struct model *model, name_id package)
{
	static const char *const names[] = { "systemui", "system_server", NULL };
	const char *name = names_text(model_info(model)->names, package);

	return name && span_has_any(span_of(name), names);
}

static void find_front(struct apps *apps)
{
	uint64_t best = 0;

	foreach (own, &apps->threads) {
		const struct app_series *series =
			own->launches.count ? &own->launches : &own->frames;
		const struct round *round = &apps->rounds.items[series->first].round;
		uint64_t rank = (uint64_t)!is_of_system(apps->history->model, round->name) << 33 |
				(uint64_t)(own->launches.count > 0) << 32 | own->frames.count;

		apps->front = rank > best ? round->thread : apps->front;
		best = MAX(best, rank);
	}
}

void apps_finish(struct apps *apps, const struct lateness_rule *rule)
{
	frames_finish(apps);
	launches_finish(apps);
	ARRAY_SORT(&apps->rounds, compare_rounds);
	foreach (app, &apps->rounds) {
		struct round *round = &app->round;
		struct app_thread *own = KEYED_FIND_OR_ADD(&apps->threads, round->thread);
		struct app_series *series = app->kind == KIND_FRAME ? &own->frames : &own->launches;
		struct own_time time = own_time_of(apps->history, round->thread, round->start_ns,
						   app->handover_ns ?: round->end_ns);

		round->app = (uint32_t)(app - apps->rounds.items) + 1;
		round->cpu = time.cpu;
		round->waiting_ns = time.waiting_ns;
		if (rule->deadline_ns) {
			app->deadline_ns = rule->deadline_ns;
			app->is_late = round_length(round) > rule->deadline_ns;
		}
		app->is_late &= !(round->flags & ROUND_CUT);
		series->first = series->count++ ? series->first : round->app - 1;
	}
	foreach (own, &apps->threads) {
		find_usual(apps, &own->frames);
		find_usual(apps, &own->launches);
	}
	find_front(apps);
}

/* Frames overlap a little, and no time counts twice. */
static int64_t covered_by(const struct apps *apps, const struct app_series *series,
			  const struct round *round)
{
	const struct app_round *rounds = apps->rounds.items + series->first;
	int64_t from_ns = round->start_ns;
	int64_t covered_ns = 0;

	for (size_t at = FIRST_WHERE(i, 0, series->count, rounds[i].round.end_ns > from_ns);
	     at < series->count && rounds[at].round.start_ns < round->end_ns; at++) {
		int64_t until_ns = MIN(rounds[at].round.end_ns, round->end_ns);

		covered_ns += MAX(until_ns - MAX(rounds[at].round.start_ns, from_ns), 0);
		from_ns = until_ns;
	}
	return covered_ns;
}

bool apps_cover(const struct apps *apps, uint32_t thread, const struct round *round)
{
	const struct app_thread *own = apps_thread(apps, thread);

	return MAX(covered_by(apps, &own->frames, round), covered_by(apps, &own->launches, round)) >
	       round_length(round) / 2;
}

bool apps_is_frozen(const struct apps *apps, const struct round *round)
{
	const struct app_thread *own =
		round_length(round) >= NOTICEABLE_NS ? apps_thread(apps, round->thread) : NULL;

	return own && own->frames.count && !round->app && !(round->flags & ROUND_INHERITED);
}
