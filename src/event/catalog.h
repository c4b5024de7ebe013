/*
 * The events that the model understands. Each tracker declares its own, and model/trackers.c adds
 * them here before main() runs. A reader finds an event's fields by their roles and lets
 * event_assemble() build the record.
 */
#pragma once

#include "event/event.h"

#define CLONE_THREAD_FLAG 0x10000

enum role {
	ROLE_NONE,
	ROLE_TID, /* of the subject: the thread switched in, woken, moved or made */
	ROLE_NAME,
	ROLE_PRIO,
	ROLE_CPU,
	ROLE_PID,
	ROLE_OLD_TID, /* the thread switched out; the tid before an exec */
	ROLE_OLD_NAME,
	ROLE_OLD_PRIO,
	ROLE_STATE,
	ROLE_SUCCESS,
	ROLE_NUMBER,
	ROLE_DURATION, /* or any second number */
	ROLE_SINCE,    /* to be taken from that, for a duration */
	ROLE_CODE,     /* flags, or a command */
	ROLE_DEVICE,
	ROLE_MAJOR, /* if the device is only its minor number */
	ROLE_COUNT
};

#define ROLE_BIT(role) (1U << (role))
#define ROLES_OF_TEXT (ROLE_BIT(ROLE_NAME) | ROLE_BIT(ROLE_OLD_NAME))

/* A name's value is its name_id, and a state's is an enum task_state. */
struct role_values {
	uint32_t present;
	int64_t of[ROLE_COUNT];
};

struct catalog_field {
	enum role role;
	const char *names; /* alternatives, best first, with spaces between */
	bool optional;
};

#define CATALOG_FIELD_LIMIT 8

#define WORDING_LIMIT 8 /* for one event */

/* The member of struct event that holds the fields. ROLE_NAME always goes to `name`. */
enum payload {
	PAYLOAD_NUMBERS,
	PAYLOAD_NAME_ONLY,
	PAYLOAD_SWITCH,
	PAYLOAD_TASK,
	PAYLOAD_NEW_TASK,
	PAYLOAD_HANDLER,
	PAYLOAD_IDLE,
	PAYLOAD_DEVICE,
	PAYLOAD_CALL,
	PAYLOAD_TIMER_START,
	PAYLOAD_RESOURCE,
	PAYLOAD_SYSCALL,
	PAYLOAD_TRANSACTION,
	PAYLOAD_NOISE,
	PAYLOAD_NOISE_PERIOD,
	PAYLOAD_MARKER, /* none: the reader gives the text to marker_parse() */
};

/* An event's message within Perfetto's FtraceEvent. */
struct ftrace_message {
	uint32_t id;
	const char *name;   /* in a declaration, that of the event is filled in */
	const char *fields; /* from number 1 on, with spaces between */
};

struct model;
struct event_line;

typedef void event_handler(struct model *model, const struct event *event);

/*
 * An event's declaration. Without a name, it gives a handler to a kind that readers make up or that
 * another tracker declares.
 */
struct catalog_entry {
	const char *event;
	enum event_kind kind; /* leave it out unless other code must know the event */
	enum payload payload;
	struct catalog_field fields[CATALOG_FIELD_LIMIT]; /* ends at ROLE_NONE */
	const char *subject; /* the record's name, if no field gives one */
	/*
	 * How tools and kernels print the fields, with a {placeholder} of formats/text/wording.c
	 * for each value. A wording that ends in $ takes no further fields.
	 */
	const char *wordings[WORDING_LIMIT];
	const char *flag_words; /* for {flags}, as in "READ=2 WRITE=4" */
	struct ftrace_message perfetto;
	/* It stands for all events whose names start so, and the rest of a name is its subject. */
	bool is_prefix;
	bool has_more_fields;	   /* than these roles, which `export` is to keep */
	bool is_not_light;	   /* `record --light` leaves it out */
	const char *recorded_from; /* its system in tracefs, if `record` takes it by default */
	const char *record_filter; /* in the kernel's syntax */
	/* Optional. An event that this rejects is only counted. */
	bool (*accepts)(const struct event *event, const struct role_values *values);
	/* For `events`. If this is missing or prints nothing, all fields are printed. */
	void (*print)(const struct event_line *line);
	event_handler *follow;
};

/* The last wording of an event that matters even if a kernel hides or rewords its fields. */
#define ANY_WORDING "{text}$"

/* Gives the kind. Events of one kind must agree on `payload`, `accepts` and `print`. */
enum event_kind catalog_add(const struct catalog_entry *declared);
/* The first declaration of the kind that has a name, if any has. Never NULL. */
const struct catalog_entry *catalog_of_kind(enum event_kind kind);
/* These two give NULL for an event that no tracker declares. */
const struct catalog_entry *catalog_named(struct span bare_name);
const struct catalog_entry *catalog_of_perfetto_id(uint32_t id);

/* What an event type means in one trace. */
struct meaning {
	const struct catalog_entry *entry; /* NULL for EVENT_OTHER */
	enum event_kind kind;
	name_id name; /* for an event whose subject is its type, such as local_timer_entry */
};

/* Without perf's "system:" or LTTng's prefixes. */
struct span catalog_bare_name(struct span name);
/*
 * Gives each role the place of its field, or -1. `find` gives the place of a field that has this
 * name and suits the role, or -1. False if a field that the event needs is missing.
 */
bool catalog_bind(const struct catalog_entry *entry,
		  int (*find)(void *owner, struct span name, enum role role), void *owner,
		  int places[ROLE_COUNT]);
struct meaning catalog_find(struct span bare_name, struct names *names);
/* Whether a frame of a switch's stack tells why the thread sleeps, and not just that it does. */
bool catalog_is_telling_frame(struct span function);
/* The context that a frame proves, if those within it prove none; or CONTEXT_UNKNOWN. */
enum event_context catalog_context_of_frame(struct span function);

static inline void role_set(struct role_values *values, enum role role, int64_t value)
{
	values->present |= ROLE_BIT(role);
	values->of[role] = value;
}

static inline int64_t role_get(const struct role_values *values, enum role role, int64_t otherwise)
{
	return (values->present & ROLE_BIT(role)) ? values->of[role] : otherwise;
}

static inline int32_t tid_checked(int64_t tid)
{
	return tid >= 0 && tid <= INT32_MAX ? (int32_t)tid : TID_NONE;
}

static inline int16_t prio_checked(int64_t prio)
{
	/* The wakeup tracers keep it in a byte, where a deadline thread's -1 is 255. */
	if (prio == UINT8_MAX)
		return -1;
	return (int16_t)(prio > INT16_MIN && prio <= INT16_MAX ? prio : PRIO_NONE);
}

static inline uint16_t cpu_checked(int64_t cpu)
{
	return cpu >= 0 && cpu < CPU_LIMIT ? (uint16_t)cpu : CPU_NONE;
}

/* Completes an event whose header is filled in. */
void event_assemble(struct event *event, const struct meaning *meaning,
		    const struct role_values *values);
/* The other way: the values that would assemble to the event. */
void event_take_apart(const struct event *event, struct role_values *values);
/* marker.c: makes it what atrace's text, such as "B|PID|NAME", stands for; or EVENT_OTHER. */
void marker_parse(struct event *event, struct span text, struct names *names);

/* Lines of ours in text, for a process's whole name, as "# process 812: name", and for a thread's
 * process. */
#define PROCESS_NOTICE "# process "
#define THREAD_NOTICE "# thread "
