#include "chart/chart_pieces.h"

#include "base/varint.h"

/* A piece's first number has its shade, or its star's, and says what follows. */
enum { HAS_WHO = 8, HAS_MORE = 16, HAS_GAP = 32, IS_FOLD = 64 };

struct piece_writer {
	struct piece_taker taker;
	struct text bytes;
	int64_t time_ns;
	struct stay latest;
};

static void write_fold(struct text *out, const struct fold *fold)
{
	text_add_varint(out, fold->count);
	for (size_t tone = 0; tone < TONE_COUNT; tone++)
		text_add_varint(out, (uint64_t)fold->totals_ns[tone]);
	text_add_varint(out, fold->star_length_ns);
	if (fold->star_length_ns)
		text_add_varint(out, (uint64_t)(fold->star_start_ns - fold->start_ns));
}

static void write_piece(struct piece_taker *taker, const struct stay *stay, const struct fold *fold)
{
	struct piece_writer *writer = (struct piece_writer *)taker;
	struct text *out = &writer->bytes;
	int64_t start_ns = MAX(stay ? stay->start_ns : fold->start_ns, writer->time_ns);
	int64_t end_ns = MAX(stay ? stay->end_ns : fold->end_ns, start_ns);
	uint32_t who = stay ? stay->who : fold->star_who;
	bool has_more = stay && (stay->amount || stay->flags || stay->cpu != writer->latest.cpu);

	text_add_varint(out, (stay ? stay->kind : fold->star_shade | IS_FOLD) |
				     (who ? HAS_WHO : 0) | (has_more ? HAS_MORE : 0) |
				     (start_ns > writer->time_ns ? HAS_GAP : 0));
	if (start_ns > writer->time_ns)
		text_add_varint(out, (uint64_t)(start_ns - writer->time_ns));
	text_add_varint(out, (uint64_t)(end_ns - start_ns));
	if (who) /* an actor's kind is in its top bits */
		text_add_varint(out, who << 3 | who >> ACTOR_ID_BITS);
	if (has_more) {
		text_add_varint(out, stay->cpu);
		text_add_varint(out, (uint64_t)stay->amount);
		text_add_varint(out, stay->flags);
		writer->latest = *stay;
	}
	if (fold)
		write_fold(out, fold);
	writer->time_ns = end_ns;
}

void chart_write_pieces(struct text *out, struct chart *chart, uint32_t lane,
			struct stretch stretch, const struct grain *grain)
{
	struct piece_writer writer = { { write_piece }, .time_ns = chart->whole.start_ns };

	lane_list_pieces(chart->lanes.lanes, lane, stretch, grain, &writer.taker);
	text_add_varint(out, writer.bytes.count);
	text_add_span(out, span_at(text_string(&writer.bytes), writer.bytes.count));
	text_clear(&writer.bytes);
}
