#include "formats/perfetto/interned.h"

#include "formats/perfetto/proto.h"

enum { INTERNED_SYMBOL = 26, SYMBOL_NUMBER = 1, SYMBOL_NAME = 2 };
enum { DESCRIPTION_ID = 1, DESCRIPTION_DESCRIPTOR = 2 };

static uint64_t symbol_key(uint32_t table, uint64_t number)
{
	return (uint64_t)table << 32 | number;
}

name_id interned_symbol(const struct interned *interned, struct numbering numbering,
			uint64_t number)
{
	return number <= UINT32_MAX ?
		       map_get(&interned->symbols, symbol_key(numbering.table, number)) :
		       NAME_NONE;
}

void interned_clear_state(struct sequence_state *state)
{
	state->numbering.table = 0;
	state->is_cleared = true;
}

void interned_add_symbols(struct interned *interned, struct sequence_state *state,
			  struct cursor data)
{
	for (struct proto_field field; proto_next_of(&data, INTERNED_SYMBOL, &field);) {
		struct proto_field name = proto_find(field.bytes, SYMBOL_NAME);
		uint64_t number = proto_find(field.bytes, SYMBOL_NUMBER).number;

		if (!name.id || number > UINT32_MAX)
			continue;
		/* A number that is given twice belongs to a new table, with or without the flag. */
		if (interned_symbol(interned, state->numbering, number))
			interned_clear_state(state);
		if (!state->numbering.table)
			state->numbering.table = ++interned->tables;
		map_put(&interned->symbols, symbol_key(state->numbering.table, number),
			names_intern(interned->names, proto_text(name)));
	}
}

void interned_add_descriptor(struct interned *interned, const struct sequence_state *state,
			     struct cursor description)
{
	uint64_t id = proto_find(description, DESCRIPTION_ID).number;
	struct cursor bytes = proto_find(description, DESCRIPTION_DESCRIPTOR).bytes;
	uint64_t key = message_key(state->numbering, (uint32_t)id);
	size_t size = cursor_left(&bytes);

	if (size && id <= UINT32_MAX && !KEYED_FIND(&interned->descriptors, key))
		*KEYED_ADD(&interned->descriptors, key) = (struct blob){
			memcpy(alloc_zeroed(size + SOURCE_PADDING, 1), bytes.at, size), size
		};
}

struct cursor interned_descriptor(const struct interned *interned, uint64_t key)
{
	const struct blob *found = KEYED_FIND(&interned->descriptors, key);

	return found ? proto_over(found->bytes, found->size) : proto_over("", 0);
}

/*
 * A drain reads the CPUs in rising order, and then the pointers are forgotten. Perfetto marks that
 * only if it names functions. Otherwise, a bundle is surely of the same drain if it starts before
 * one of a lower CPU ends: the earlier drain would have taken its first event.
 */
static bool continues_drain(const struct sequence_state *state, uint16_t cpu, const struct run *run)
{
	if (!state->numbering.drain || state->is_cleared || cpu < state->cpu)
		return false;
	return state->numbering.table || (cpu > state->cpu && run->first_ns < state->drain_last_ns);
}

struct numbering interned_number_bundle(struct interned *interned, struct sequence_state *state,
					uint16_t cpu, const struct run *run)
{
	if (!continues_drain(state, cpu, run)) {
		state->numbering.drain = ++interned->drains;
		state->drain_last_ns = 0;
	}
	state->is_cleared = false;
	state->cpu = cpu;
	state->drain_last_ns = MAX(state->drain_last_ns, run->last_ns);
	return state->numbering;
}

void interned_clear(struct interned *interned)
{
	foreach (descriptor, &interned->descriptors)
		blob_clear(descriptor);
	KEYED_CLEAR(&interned->descriptors);
	map_clear(&interned->symbols);
}
