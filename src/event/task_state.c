#include "event/task_state.h"

int task_state_of_letters(struct span letters)
{
	bool no_load = false;
	int state = 0;

	for (const char *at = letters.start; at < letters.end; at++) {
		static const char by_bit[] = "SDTtXZPI+";
		const char *known = *at ? strchr(by_bit, *at) : NULL;

		if (known)
			state |= 1 << (known - by_bit);
		else if (*at == 'x') /* dead before 4.14; libtraceevent's letter for parked since */
			state |= STATE_PARKED | STATE_UNSURE;
		else if (*at == 'N')
			no_load = true;
		else if (*at == 'W' && span_length(letters) == 1) /* libtraceevent's I */
			state |= STATE_IDLE;
		else if (*at != 'R' && *at != '|' && *at != 'K' && *at != 'W')
			return -1;
	}
	if (no_load)
		return STATE_IDLE;
	return span_is_empty(letters) ? -1 : state;
}

/*
 * Bits above the sixth have moved between versions, but most of their meanings exclude each other:
 * wake-kill and no-load never stand alone, and the mark of preemption always does.
 */
uint16_t task_state_of_number(uint64_t raw)
{
	const uint64_t no_load = 1024;

	if (raw & 63)
		return (raw & no_load) ? STATE_IDLE : (uint16_t)(raw & 63);
	switch (raw) {
	case 0:
		return 0;
	case 64:
		return STATE_PARKED | STATE_UNSURE;
	case 128:
		return STATE_IDLE;
	case 512:
		return STATE_PREEMPTED | STATE_UNSURE;
	default:
		return STATE_PREEMPTED;
	}
}
