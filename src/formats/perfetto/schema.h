/* The parts of Perfetto's schema that we read or write. A trace does not carry them. */
#pragma once

#include "event/catalog.h"

enum { TRACE_PACKET = 1 };

enum {
	PACKET_BUNDLE = 1,
	PACKET_PROCESS_TREE = 2,
	PACKET_CLOCKS = 6,
	PACKET_TIME = 8,
	PACKET_SEQUENCE = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_CONFIG = 33,
	PACKET_FTRACE_STATS = 34,
	PACKET_SERVICE_STATS = 35,
	PACKET_STATE_CLEARED = 41,
	PACKET_AFTER_DROP = 42,
	PACKET_SYSTEM_INFO = 45,
	PACKET_DEFLATED = 50,
	PACKET_CLOCK_ID = 58,
	PACKET_DEFAULTS = 59,
	PACKET_TRACK = 60,
	PACKET_SAMPLE = 66,
	PACKET_CPU_INFO = 67,
	PACKET_FRAME_TIMELINE = 76,
	PACKET_FIRST_ON_SEQUENCE = 87,
	PACKET_UUID = 89,
	PACKET_MACHINE = 98,
	PACKET_ZSTD = 133,
};

enum {
	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,
	BUNDLE_AFTER_LOSS = 3,
	BUNDLE_COMPACT = 4,
	BUNDLE_ERROR = 8,
	BUNDLE_LAST_READ = 9,
	BUNDLE_PREVIOUS_END = 10,
	BUNDLE_DESCRIPTOR = 11,
};

/* From this id on, an event's message is described in the trace. */
#define FIRST_DESCRIBED_MESSAGE 65536

enum { FTRACE_TIME = 1, FTRACE_TID = 2, FTRACE_FLAGS = 5, FTRACE_GENERIC = 327 };
enum { GENERIC_NAME = 1, GENERIC_FIELD = 2 };
enum { GENERIC_FIELD_NAME = 1, GENERIC_FIELD_TEXT = 3, GENERIC_FIELD_INT = 4 };
enum { TREE_PROCESS = 1, TREE_THREAD = 2 };
enum { PROCESS_PID = 1, PROCESS_COMMAND = 3 };
enum { THREAD_TID = 1, THREAD_NAME = 2, THREAD_PID = 3 };
enum { SYSTEM_UTSNAME = 1, UTSNAME_SYSTEM = 1, UTSNAME_RELEASE = 3, UTSNAME_MACHINE = 4 };
enum { SNAPSHOT_CLOCK = 1, CLOCK_ID = 1, CLOCK_TIME = 2, CLOCK_IS_INCREMENTAL = 3, CLOCK_UNIT = 4 };

/* The clock of the ftrace events. */
#define CLOCK_BOOT 6
/* The ids from this up to CLOCK_LIMIT are of a sequence's own clocks. */
#define BUILTIN_CLOCK_LIMIT 64
#define CLOCK_LIMIT 128

/* Each is a packed array, but for the names, which the two *_NAME arrays index. */
enum compact_field {
	COMPACT_SWITCH_TIME = 1,
	COMPACT_SWITCH_STATE = 2,
	COMPACT_SWITCH_TID = 3,
	COMPACT_SWITCH_PRIO = 4,
	COMPACT_NAMES = 5,
	COMPACT_SWITCH_NAME = 6,
	COMPACT_WAKING_TIME = 7,
	COMPACT_WAKING_TID = 8,
	COMPACT_WAKING_CPU = 9,
	COMPACT_WAKING_PRIO = 10,
	COMPACT_WAKING_NAME = 11,
	COMPACT_WAKING_FLAGS = 12,
	COMPACT_FIELD_LIMIT
};

enum { MESSAGE_PRINT = 3, MESSAGE_SWITCH = 4, MESSAGE_WAKING = 20, MESSAGE_PROCESS_FREE = 240 };

/* NULL for an event that we know only by its number. */
const struct ftrace_message *ftrace_message_find(uint32_t id);
/* The name of a packet's data that we pass over, or NULL for one that is only about the trace. */
const char *packet_data_name(uint32_t id, char number[static 32]);
