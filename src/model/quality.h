/* What the model could not use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct quality {
	uint64_t left_out;	 /* waits that overlap a gap */
	uint64_t left_out_other; /* other wanted intervals that do */
	uint64_t contradictions; /* switches that the events before them rule out */
	uint64_t unseen_runs;	 /* of woken threads, which a later wake gives away */
	uint64_t spoiled;	 /* waits dropped for those two, or for an untraced CPU */
	uint64_t at_edges;	 /* waits dropped as a CPU started late or stopped early */
	uint64_t unmerged;	 /* events passed over, as their buffer does not fit the first */
	uint64_t unexplained;	 /* switch-ins of a sleeper with no wake */
	uint64_t skewed;	 /* wakes logged after their switch-in */
	uint64_t unfinished;	 /* handlers and calls that lack an entry or an exit */
	unsigned untraced_cpus;
	bool shifted_states;
	bool only_switch_outs; /* only switches away from some threads were recorded */
	bool filtered;	       /* only some threads' switches were recorded */
};

/* All the waits that missing events have cost. */
static inline uint64_t quality_left_out(const struct quality *quality)
{
	return quality->left_out + quality->spoiled + quality->at_edges;
}
