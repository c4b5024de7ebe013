#include "event/task_state.h"

/* A thread is runnable only if the letters say so. Vendors add states, and those are sleeps. */
int task_state_of_letters(struct span letters)
{
	bool is_runnable = false;
	bool no_load = false;
	int state = 0;

	for (const char *at = letters.start; at < letters.end; at++) {
		static const char by_bit[] = "SDTtXZPI+";
		const char *known = *at ? strchr(by_bit, *at) : NULL;

		if (known)
			state |= 1 << (known - by_bit);
		else if (*at == 'x') /* dead before 4.14; libtraceevent's letter for parked since */
			state |= STATE_PARKED | STATE_UNSURE;
		else if (is_digit(*at) || !(is_word(*at) || *at == '|' || *at == '?'))
			return -1;
		no_load |= *at == 'N';
		is_runnable |= *at == 'R';
	}
	if (span_is_empty(letters))
		return -1;
	/* Tools that use an older kernel's letters print I as W or K. */
	return no_load || (!state && !is_runnable) ? STATE_IDLE : state;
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
	case 256:
	case 1024:
	case 2048:
	case 4096:
		return STATE_PREEMPTED;
	default:
		return STATE_SLEEPING;
	}
}
