#include "symbols/spaces.h"

#include "base/sort.h"

/* These two bound the work for one address, whatever a trace claims. */
#define MAPPING_LIMIT 4096
#define ANCESTOR_LIMIT 1024

static struct space_stay stay_at(const struct spaces *spaces, int32_t pid, int64_t time_ns)
{
	const struct process_spaces *own = KEYED_FIND(&spaces->processes, (uint32_t)pid);
	struct space_stay stay = { INT64_MIN, INT64_MAX, pid };

	if (!own)
		return stay;
	size_t later = FIRST_WHERE(i, 0, own->count,
				   spaces->all.items[own->items[i] - 1].since_ns > time_ns);
	if (later < own->count)
		stay.until_ns = spaces->all.items[own->items[later] - 1].since_ns;
	if (later) {
		stay.space = own->items[later - 1];
		stay.since_ns = spaces->all.items[stay.space - 1].since_ns;
	}
	return stay;
}

uint32_t spaces_at(const struct spaces *spaces, int32_t pid, int64_t time_ns)
{
	return stay_at(spaces, pid, time_ns).space;
}

struct space_stay spaces_shared_stay(const struct spaces *spaces, int32_t pid, int64_t time_ns)
{
	struct space_stay stay = stay_at(spaces, pid, time_ns);

	if (stay.space && !spaces->all.items[stay.space - 1].mappings.count)
		stay.space = spaces->all.items[stay.space - 1].parent;
	return stay;
}

/* The place of the first mapping that ends after the address. */
static size_t place_of(const struct space *space, uint64_t address)
{
	return FIRST_WHERE(i, 0, space->mappings.count, space->mappings.items[i].end > address);
}

/* The newest mapping that reaches into the range. */
static const struct code_mapping *find_within(const struct spaces *spaces, uint32_t id,
					      uint64_t start, uint64_t end)
{
	for (unsigned depth = 0; id && depth < ANCESTOR_LIMIT; depth++) {
		const struct space *space = &spaces->all.items[id - 1];
		size_t place = place_of(space, start);

		if (place < space->mappings.count && space->mappings.items[place].start < end)
			return &space->mappings.items[place];
		id = space->parent;
	}
	return NULL;
}

const struct code_mapping *spaces_find(const struct spaces *spaces, uint32_t space,
				       uint64_t address)
{
	const struct code_mapping *mapping = find_within(spaces, space, address, address + 1);

	return mapping && mapping->module != MODULE_ANONYMOUS ? mapping : NULL;
}

static uint32_t add_space(struct spaces *spaces, int32_t pid, uint32_t parent, int64_t time_ns)
{
	struct process_spaces *own = KEYED_FIND_OR_ADD(&spaces->processes, (uint32_t)pid);

	ARRAY_PUSH(&spaces->all, (struct space){ parent, pid, time_ns });
	ARRAY_PUSH(own, (uint32_t)spaces->all.count);
	return (uint32_t)spaces->all.count;
}

void spaces_start(struct spaces *spaces, int32_t pid, int32_t parent_pid, int64_t time_ns)
{
	add_space(spaces, pid,
		  parent_pid ? spaces_shared_stay(spaces, parent_pid, time_ns).space : 0, time_ns);
}

void spaces_map(struct spaces *spaces, int32_t pid, int64_t time_ns, struct code_mapping mapping)
{
	uint32_t id = spaces_at(spaces, pid, time_ns);
	const struct code_mapping *old = find_within(spaces, id, mapping.start, mapping.end);
	bool is_anonymous = mapping.module == MODULE_ANONYMOUS;
	bool is_known =
		old && old->module == mapping.module && old->start <= mapping.start &&
		old->end >= mapping.end &&
		(is_anonymous || old->start - old->offset == mapping.start - mapping.offset);

	if (mapping.start >= mapping.end || is_known || (is_anonymous && !old))
		return;
	if (!id || old || spaces->all.items[id - 1].mappings.count == MAPPING_LIMIT)
		id = add_space(spaces, pid, id, time_ns);
	struct space *space = &spaces->all.items[id - 1];
	size_t place = place_of(space, mapping.start);
	ARRAY_PUSH(&space->mappings, mapping);
	memmove(&space->mappings.items[place + 1], &space->mappings.items[place],
		(space->mappings.count - 1 - place) * sizeof(mapping));
	space->mappings.items[place] = mapping;
}

void spaces_clear(struct spaces *spaces)
{
	foreach (space, &spaces->all)
		free(space->mappings.items);
	foreach (own, &spaces->processes)
		free(own->items);
	free(spaces->all.items);
	KEYED_CLEAR(&spaces->processes);
	*spaces = (struct spaces){ 0 };
}
