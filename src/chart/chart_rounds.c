/* The tracks of each thread's rounds, frames and launches. */
#include "chart/chart_tracks.h"

enum track_type track_type_of_round(enum interval_kind kind)
{
	return kind == KIND_FRAME   ? TRACK_TYPE_FRAMES :
	       kind == KIND_STARTUP ? TRACK_TYPE_LAUNCHES :
				      TRACK_TYPE_ROUNDS;
}

static void add_series(struct chart_tracks *chart, const struct rounds *rounds,
		       struct round_cursor at, enum track_type type)
{
	struct track_key key = { at.thread, .type = (uint8_t)type };
	uint32_t first = UINT32_MAX;
	int64_t end_ns = 0;

	while (rounds_next(rounds, &at, 0)) {
		const struct round *round = &at.round;
		struct segment segment = { round->start_ns,
					   round->end_ns,
					   0,
					   round->name ? chart_label(chart, round->name) : 0,
					   CPU_NONE,
					   rounds_is_late(rounds, round) ? SEGMENT_STATE_PREEMPTED :
									   SEGMENT_STATE_BUSY };

		if (first == UINT32_MAX)
			first = chart_track(chart, key);
		/* Few overlap, and a search for room would cost more than all else here. */
		if (round->start_ns < end_ns) {
			chart_put_apart(chart, key, segment);
			continue;
		}
		tracks_put(chart->tracks, first, &segment);
		end_ns = round->end_ns;
	}
}

void chart_add_rounds(struct chart_tracks *chart, const struct rounds *rounds)
{
	for (uint32_t id = 1; id < rounds->baselines.count; id++)
		for (unsigned i = 0; i < COUNT_OF(whole_tracks); i++)
			add_series(chart, rounds, (struct round_cursor){ id, whole_tracks[i] },
				   TRACK_TYPE_ROUNDS + i);
}
