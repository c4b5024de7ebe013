/* A track's pieces, as viewer/src/pieces.ts reads them. */
#include "base/varint.h"
#include "chart/page.h"

/* A piece's first number has its state, or its longest segment's, and says what follows. */
enum { HAS_WHO = 8, HAS_MORE = 16, HAS_GAP = 32, IS_SUMMARY = 64 };

struct piece_writer {
	struct piece_taker taker;
	struct text bytes;
	int64_t time_ns;
	uint16_t cpu; /* of the latest piece that stated one */
};

static void write_node(struct text *out, const struct summary_node *node)
{
	text_add_varint(out, node->count);
	for (size_t tone = 0; tone < TONE_COUNT; tone++)
		text_add_varint(out, (uint64_t)node->totals_ns[tone]);
	text_add_varint(out, node->longest_length_ns);
	if (node->longest_length_ns)
		text_add_varint(out, (uint64_t)(node->longest_start_ns - node->start_ns));
}

static void write_piece(struct piece_taker *taker, const struct segment *segment,
			const struct summary_node *node)
{
	struct piece_writer *writer = (struct piece_writer *)taker;
	struct text *out = &writer->bytes;
	int64_t start_ns = MAX(segment ? segment->start_ns : node->start_ns, writer->time_ns);
	int64_t end_ns = MAX(segment ? segment->end_ns : node->end_ns, start_ns);
	uint32_t who = segment ? segment->who : node->longest_who;
	bool has_more =
		segment && (segment->amount || segment->flags || segment->cpu != writer->cpu);

	text_add_varint(out, (segment ? segment->kind : node->longest_state | IS_SUMMARY) |
				     (who ? HAS_WHO : 0) | (has_more ? HAS_MORE : 0) |
				     (start_ns > writer->time_ns ? HAS_GAP : 0));
	if (start_ns > writer->time_ns)
		text_add_varint(out, (uint64_t)(start_ns - writer->time_ns));
	text_add_varint(out, (uint64_t)(end_ns - start_ns));
	if (who) /* an actor's kind is in its top bits */
		text_add_varint(out, who << 3 | who >> ACTOR_ID_BITS);
	if (has_more) {
		text_add_varint(out, segment->cpu);
		text_add_varint(out, (uint64_t)segment->amount);
		text_add_varint(out, segment->flags);
		writer->cpu = segment->cpu;
	}
	if (node)
		write_node(out, node);
	writer->time_ns = end_ns;
}

void page_write_pieces(struct text *out, struct chart *chart, uint32_t track,
		       struct time_range stretch, const struct grain *grain)
{
	struct piece_writer writer = { { write_piece }, .time_ns = chart->whole.start_ns };

	track_list_pieces(chart->tracks.tracks, track, stretch, grain, &writer.taker);
	text_add_varint(out, writer.bytes.count);
	text_add_span(out, text_span(&writer.bytes));
	text_clear(&writer.bytes);
}
