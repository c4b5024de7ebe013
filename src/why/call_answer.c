#include "why/slow_calls.h"

#include "output/paragraph.h"
#include "session/common_columns.h"

#define CALLEES_SHOWN 8
/* A callee with this many tenths of its caller's time, or excess, does not divide it. */
#define NEARLY_ALL 8
#define INDENT_LIMIT 8

struct call_row {
	uint64_t answer;
	struct interval_cells call;
	int64_t usual_ns;
	const char *spent_in;
};

struct callee_row {
	uint64_t answer;
	const char *name;
	uint64_t calls;
	int64_t total_ns;
	double share;
	int64_t usual_ns;
	uint64_t depth;
};

static const struct column callee_columns[] = {
	{ "answer", NULL, CELL_COUNT, AT(callee_row, answer) },
	{ "name", NULL, CELL_TEXT, AT(callee_row, name) },
	{ "count", NULL, CELL_COUNT, AT(callee_row, calls) },
	{ "total_ns", "Time", CELL_DURATION, AT(callee_row, total_ns) },
	{ NULL, "Share", CELL_SHARE, AT(callee_row, share) },
	{ "usual_ns", "Usually", CELL_DURATION, AT(callee_row, usual_ns) },
	{ "depth", NULL, CELL_COUNT, AT(callee_row, depth) },
	{ NULL, "Calls", CELL_COUNT, AT(callee_row, calls), .blank = true },
	{ NULL, "In", CELL_TEXT, AT(callee_row, name) },
	{ 0 },
};

/* One place in the slow call's tree, and the same in the usual call's. */
struct place {
	const struct call_node *node;
	const struct call_node *usual; /* NULL if that makes no such call */
	bool has_usual;
	uint64_t depth;
};

struct places {
	ARRAY(struct place);
};

static const char *name_of(const struct session *session, name_id name)
{
	return name ? model_name(session->model, name) : "?";
}

static int64_t usual_of(const struct place *place)
{
	return place->usual ? place->usual->total_ns : place->has_usual ? 0 : TIME_NONE;
}

static struct place root_of(struct slow_call *slow)
{
	return (struct place){ call_tree_root(&slow->tree),
			       slow->has_usual ? call_tree_root(&slow->usual) : NULL,
			       slow->has_usual };
}

static int compare_places(const void *a, const void *b, void *names)
{
	const struct call_node *left = ((const struct place *)a)->node;
	const struct call_node *right = ((const struct place *)b)->node;

	return COMPARE(right->total_ns, left->total_ns) ?:
		       names_compare(names, left->name, right->name);
}

/* From the largest. The caller frees them. */
static struct places callees_of(const struct session *session, const struct place *place)
{
	struct places callees = { 0 };

	foreach (callee, &place->node->callees)
		ARRAY_PUSH(&callees,
			   (struct place){ callee, call_node_find(place->usual, callee->name),
					   place->has_usual, place->depth + 1 });
	if (callees.count > 1)
		qsort_r(callees.items, callees.count, sizeof(struct place), compare_places,
			model_info(session->model)->names);
	return callees;
}

/* A call that is not much slower than usual is explained by all of its time. */
static int64_t weight_of(const struct place *place, bool by_excess)
{
	return place->node->total_ns - (by_excess ? usual_of(place) : 0);
}

/* The call, and each callee in turn that has nearly all of the time of the one before. */
static struct places descend(const struct session *session, struct slow_call *slow)
{
	struct place place = root_of(slow);
	bool by_excess = place.has_usual && place.node->total_ns / 5 * 4 > usual_of(&place);
	struct places chain = { 0 };

	for (bool goes_on = true; goes_on;) {
		AUTO_FREE struct places callees = callees_of(session, &place);
		int64_t least_ns = MAX(weight_of(&place, by_excess) / 10 * NEARLY_ALL, 1);

		ARRAY_PUSH(&chain, place);
		goes_on = false;
		foreach (callee, &callees) {
			if (weight_of(callee, by_excess) < least_ns)
				continue;
			least_ns = weight_of(callee, by_excess) + 1;
			place = *callee;
			goes_on = true;
		}
	}
	return chain;
}

/* The end of the chain or, if that is the call itself, a callee that outweighs its own code. */
static struct place place_to_name(const struct session *session, const struct places *chain)
{
	AUTO_FREE struct places callees = callees_of(session, chain->items);

	if (chain->count == 1 && callees.count &&
	    callees.items->node->total_ns > chain->items->node->self_ns)
		return *callees.items;
	return chain->items[chain->count - 1];
}

static void write_verdict(const struct session *session, const struct slow_call *slow,
			  const struct places *chain, size_t number)
{
	const struct interval *call = &slow->tree.call;
	struct place named = place_to_name(session, chain);
	SCOPED(text) words = { 0 };

	text_printf(&words, "%s took %s", name_of(session, call->name),
		    DURATION_TEXT(interval_length(call)));
	if (!call->threadless)
		text_printf(&words, " in %s",
			    actor_label(session->model,
					actor_of(call->thread ? ACTOR_THREAD : ACTOR_IDLE,
						 call->thread),
					call->comm));
	if (named.depth)
		text_printf(&words, ", %s of it in %s", DURATION_TEXT(named.node->total_ns),
			    name_of(session, named.node->name));
	if (slow->has_usual)
		text_printf(&words, ". The usual one of its %s calls takes %s",
			    COUNT_TEXT(slow->calls), DURATION_TEXT(usual_of(chain->items)));
	if (slow->has_usual && named.depth && named.usual)
		text_printf(&words, ", with %s there", DURATION_TEXT(usual_of(&named)));
	else if (slow->has_usual && named.depth)
		text_add(&words, ", and does not get there");
	output_emphasise(session->out, EMPHASIS_BOLD);
	paragraph_printf(&session->out->text, PHRASE(text_printf, "%zu. ", number), "%s.",
			 text_string(&words));
	output_plain(session->out);
}

struct call_table {
	const struct session *session;
	struct grid *grid;
	int64_t whole_ns;
	struct column columns[COLUMN_LIMIT];
};

static void write_line(struct call_table *table, uint64_t depth, const char *what, uint64_t calls,
		       int64_t total_ns, int64_t usual_ns)
{
	SCOPED(text) name = { 0 };

	text_add_repeated(&name, "  ", MIN(depth - 1, INDENT_LIMIT));
	text_add(&name, what);
	if (total_ns > 0)
		grid_row(table->grid, table->columns,
			 &(struct callee_row){ 0, text_string(&name), calls ?: COUNT_NONE, total_ns,
					       share_of(total_ns, table->whole_ns),
					       usual_ns ?: TIME_NONE });
}

static void write_place(struct call_table *table, const struct place *place)
{
	write_line(table, place->depth, name_of(table->session, place->node->name),
		   place->node->calls, place->node->total_ns, usual_of(place));
}

/* Its time, less its own code's and its callees'. */
static int64_t time_off_cpu(const struct call_node *node)
{
	int64_t rest_ns = node ? node->total_ns - node->self_ns : 0;

	for (size_t i = 0; node && i < node->callees.count; i++)
		rest_ns -= MIN(node->callees.items[i].total_ns, rest_ns);
	return rest_ns;
}

/* `next` is the callee that the chain goes on in, whose line is already written; or NULL. */
static void write_division(struct call_table *table, const struct place *place,
			   const struct place *next)
{
	AUTO_FREE struct places callees = callees_of(table->session, place);
	struct callee_row others = { 0 };
	size_t shown = 0;

	foreach (callee, &callees) {
		if (next && callee->node == next->node)
			continue;
		if (shown++ < (next ? 2 : CALLEES_SHOWN)) {
			write_place(table, callee);
			continue;
		}
		others.calls += callee->node->calls;
		others.total_ns = add_saturating(others.total_ns, callee->node->total_ns);
		others.usual_ns += callee->usual ? callee->usual->total_ns : 0;
	}
	write_line(table, place->depth + 1, "(other callees)", others.calls, others.total_ns,
		   others.usual_ns);
	write_line(table, place->depth + 1, "(itself)", 0, place->node->self_ns,
		   place->usual ? place->usual->self_ns : 0);
	write_line(table, place->depth + 1, "(itself, off the CPU)", 0, time_off_cpu(place->node),
		   time_off_cpu(place->usual));
}

void call_answer_write(const struct session *session, struct slow_call *slow, size_t number)
{
	AUTO_FREE struct places chain = descend(session, slow);
	struct call_table table = { session, .whole_ns = chain.items->node->total_ns };

	write_verdict(session, slow, &chain, number);
	text_add_char(&session->out->text, '\n');
	table.grid = grid_new(session->out, "   ");
	columns_drop(columns_add(table.columns, callee_columns, 0),
		     slow->has_usual ? "" : "usual_ns");
	for (size_t i = 1; i < chain.count; i++)
		write_place(&table, &chain.items[i]);
	write_division(&table, &chain.items[chain.count - 1], NULL);
	/* The levels between hold little by definition, and would bury the answer. */
	if (chain.count > 1)
		write_division(&table, chain.items, &chain.items[1]);
	grid_free(table.grid);
}

static void write_callee_rows(const struct session *session, const struct place *place,
			      size_t number)
{
	AUTO_FREE struct places callees = callees_of(session, place);

	foreach (callee, &callees)
		table_row(session->out,
			  &(struct callee_row){ number, name_of(session, callee->node->name),
						callee->node->calls, callee->node->total_ns, 0,
						usual_of(callee), callee->depth });
}

/* `callees` has each call's own, and `deeper_callees` those of the rest of its chain. */
static void write_callees(const struct session *session, const struct slow_calls *slow, bool deeper)
{
	table_open_part(session->out, callee_columns, deeper ? "deeper_callees" : "callees", NULL);
	for (size_t i = 0; i < slow->calls.count; i++) {
		AUTO_FREE struct places chain = descend(session, &slow->calls.items[i]);

		for (size_t at = deeper; at < (deeper ? chain.count : 1); at++)
			write_callee_rows(session, &chain.items[at], i + 1);
	}
	table_close(session->out);
}

void call_answer_write_json(const struct session *session, const struct slow_calls *slow)
{
	static const struct column further_columns[] = {
		{ "usual_ns", NULL, CELL_DURATION, AT(call_row, usual_ns) },
		{ "spent_in", NULL, CELL_TEXT, AT(call_row, spent_in) },
		{ 0 },
	};
	struct column columns[COLUMN_LIMIT] = { { "answer", NULL, CELL_COUNT,
						  AT(call_row, answer) } };
	struct output *out = session->out;

	interval_columns(columns, offsetof(struct call_row, call), session->question->subject);
	columns_add(columns, further_columns, 0);
	table_open_part(out, columns, "calls", NULL);
	for (size_t i = 0; i < slow->calls.count; i++) {
		struct slow_call *call = &slow->calls.items[i];
		AUTO_FREE struct places chain = descend(session, call);

		table_row(out, &(struct call_row){
				       i + 1, interval_cells(session, 0, &call->tree.call),
				       usual_of(chain.items),
				       name_of(session, chain.items[chain.count - 1].node->name) });
	}
	table_close(out);
	write_callees(session, slow, false);
	write_callees(session, slow, true);
}
