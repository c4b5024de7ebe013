/*
 * The events that a file holds, as viewer/src/file-events.ts reads them. Most of a line repeats an
 * earlier one, so the text before and after its time is kept in numbered places.
 */
#include "base/varint.h"
#include "chart/page.h"

#define PLACES 8192

struct event_packer {
	struct event_line_taker taker;
	struct chunk_writer *chunks;
	int64_t time_ns;
	uint64_t hashes[PLACES]; /* of what each place holds */
};

static void add_section(struct text *out, struct span text)
{
	text_add_varint(out, span_length(text));
	text_add_span(out, text);
}

/* Twice its place, plus one if it is new there, and then follows. */
static void add_repeated(struct event_packer *packer, struct span text)
{
	uint64_t hash = hash_bytes(text.start, span_length(text));
	size_t place = hash % PLACES;
	bool is_new = packer->hashes[place] != hash;

	packer->hashes[place] = hash;
	text_add_varint(&packer->chunks->text, 2 * place + is_new);
	if (is_new)
		add_section(&packer->chunks->text, text);
}

/* A line starts with its time since the last, plus one. A 0 stands before any other text. */
static void take_line(struct event_line_taker *taker, int64_t time_ns, struct span head,
		      struct span tail)
{
	struct event_packer *packer = (struct event_packer *)taker;
	struct text *out = &packer->chunks->text;

	if (time_ns == TIME_NONE) {
		text_add_varint(out, 0);
		add_section(out, head);
		return;
	}
	text_add_varint(out, (uint64_t)(time_ns - packer->time_ns) + 1);
	packer->time_ns = time_ns;
	add_repeated(packer, head);
	add_repeated(packer, tail);
	chunk_drain(packer->chunks);
}

bool page_add_events(struct chunk_writer *chunks, struct session *session,
		     const struct grain *grain, struct error *err)
{
	AUTO_FREE struct event_packer *packer = NEW(struct event_packer);
	struct event_listing listing = { .query = { ANY_LENGTH },
					 .limit = NO_LIMIT,
					 .stretches = grain->exact,
					 .stretch_count = grain->exact_count,
					 .taker = &packer->taker };
	struct output output = { 0 };

	packer->taker.take = take_line;
	packer->chunks = chunks;
	packer->time_ns = model_survey(session->model)->start_ns;
	chunk_begin(chunks, "events", false);
	bool ok = !listing.stretch_count || event_listing_write(&listing, session, &output, err);
	chunk_end(chunks);
	text_clear(&output.text);
	return ok;
}
