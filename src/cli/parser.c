/* From the words of the command line to a request. */
#include "cli/commands.h"
#include "output/escape.h"
#include "query/suggest.h"

#include <sched.h>
#include <unistd.h>

#define DEFAULT_JOB_LIMIT 8
#define DEFAULT_LINEAR_BUCKETS 20

struct parser {
	struct request *request;
	const struct option *table;
	char **next;
	ARRAY(const struct option *) used;
	ARRAY(const char *) words;
};

static unsigned default_jobs(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) != 0)
		return 1;
	return (unsigned)MIN(CPU_COUNT(&cpus), DEFAULT_JOB_LIMIT);
}

static bool refuse_option(const struct option *table, struct span name, const char *word,
			  struct error *err)
{
	AUTO_FREE char *wanted = alloc_string(name.start, span_length(name));
	struct suggestions near = { .wanted = wanted };

	for (const struct option *option = table; option->name; option++)
		suggestions_offer(&near, option->name);
	if (span_starts(name, "period-"))
		return error_set(err, "%s is a deprecated flag of lttng-analyses; use --period",
				 word);
	if (near.count)
		return error_set(err, "there is no option %s; did you mean --%s?", word,
				 near.names[0]);
	return error_set(err, "there is no option %s; see whylate --help", word);
}

static const char *long_form(const char *word)
{
	static const char *const forms[][2] = { { "-h", "--help" },   { "-V", "--version" },
						{ "-o", "--output" }, { "-r", "--refresh" },
						{ "-u", "--unit" },   { "-p", "--proc" },
						{ "-C", "--cpu" } };

	for (size_t i = 0; i < COUNT_OF(forms); i++)
		if (strcmp(word, forms[i][0]) == 0)
			return forms[i][1];
	return word;
}

/* An error in any option must come out in the form that --mi asks for, so look ahead for it. */
static void choose_table(struct parser *parser)
{
	parser->table = options;
	for (char **word = parser->next; *word && strcmp(*word, "--") != 0; word++) {
		if (strcmp(*word, "lttng-sched") == 0)
			parser->table = lttng_options;
		parser->request->lttng.mi |= strcmp(*word, "--mi") == 0;
	}
	parser->request->lttng.mi &= parser->table == lttng_options;
}

static void note_option(struct question *question, const struct option *option, const char *value)
{
	bool is_for_reading = option->set == OPTIONS_GENERAL || strcmp(option->name, "from") == 0;
	struct text *words = is_for_reading ? &question->reading_words : &question->choosing_words;

	if (is_for_reading && value && *value == '/')
		words = &question->folder_words;
	if (!(option->set & OPTIONS_OF_VIEWS & ~OPTIONS_LIMIT) || strcmp(option->name, "jobs") == 0)
		return;
	text_printf(words, " --%s%s", option->name, value ? " " : "");
	if (value)
		escape_for_shell(words, value);
}

static bool take_option(struct parser *parser, const char *word, struct error *err)
{
	struct span rest = span_of(long_form(word));
	const struct option *option = parser->table;
	const char *value = strchr(word, '=');
	bool is_long = span_take(&rest, "--");
	struct span name = span_split(&rest, '=');

	while (option->name && !(is_long && span_equals(name, option->name)))
		option++;
	if (!option->name)
		return refuse_option(parser->table, name, word, err);
	ARRAY_PUSH(&parser->used, option);
	if (option->set == OPTIONS_DIFF && parser->request->has_versus)
		return error_set(err, "give --vs only once");
	/* The first word is the command. */
	if (option->set == OPTIONS_DIFF)
		parser->request->question.before_count = MAX(parser->words.count, 1) - 1;
	if (!option->argument) {
		note_option(&parser->request->question, option, NULL);
		return value_take(option, parser->request, NULL, err) &&
		       (!value || error_set(err, "--%s takes no value", option->name));
	}
	if (!value && !*parser->next)
		return error_set(err, "--%s needs a value: --%s %s", option->name, option->name,
				 option->argument);
	value = value ? value + 1 : *parser->next++;
	note_option(&parser->request->question, option, value);
	return value_take(option, parser->request, value, err) ||
	       error_set(err, "--%s '%.200s': it %s", option->name, value, err->text);
}

static bool refuse_command(const char *word, struct error *err)
{
	struct suggestions near = { .wanted = word };

	for (const struct command *const *command = commands; *command; command++)
		suggestions_offer(&near, (*command)->name);
	if (near.count)
		return error_set(err, "there is no command '%s'; did you mean %s?", word,
				 near.names[0]);
	return error_set(err, "there is no command '%.200s'; see whylate --help", word);
}

static bool take_words(struct parser *parser, struct error *err)
{
	struct request *request = parser->request;
	const char *const *word = parser->words.items;
	size_t left = parser->words.count;

	if (left && strcmp(*word, "help") == 0) {
		request->help = true;
		word++;
		left--;
	}
	if (left && (request->command = command_find(*word))) {
		word++;
		left--;
	} else if (left > 1 && access(*word, F_OK) != 0 && strcmp(*word, "-") != 0) {
		return refuse_command(*word, err);
	}
	for (; left; left--)
		ARRAY_PUSH(&request->question.paths, *word++);
	ARRAY_PUSH(&request->question.paths, NULL);
	request->question.paths.count--;
	return true;
}

static bool check_operands(const struct request *request, struct error *err)
{
	const struct command *command = request->command;
	const char *const *paths = request->question.paths.items;
	size_t count = request->question.paths.count;
	size_t from_input = 0;

	for (size_t i = 0; i < count; i++)
		from_input += strcmp(paths[i], "-") == 0;
	foreach (baseline, &request->question.baselines)
		from_input += strcmp(*baseline, "-") == 0;
	if (command->operands == NO_TRACE)
		return true;
	if (command->operands == TWO_TRACES &&
	    (request->has_versus ?
		     !request->question.before_count || request->question.before_count == count :
		     count != 2))
		return error_set(
			err,
			"%s takes two traces, BEFORE and AFTER, or several on each side of --vs",
			command->name);
	if (command->operands == ONE_TRACE && count > 1)
		return error_set(
			err,
			"give one trace, not both '%.200s' and '%.200s'; why, stats, top, hist "
			"and check take many",
			paths[0], paths[1]);
	if (from_input > 1)
		return error_set(err, "standard input can be only one of the traces");
	return count ||
	       error_set(err, "name a trace, or - for standard input; see whylate %s --help",
			 command->name);
}

static bool check_options_apply(const struct parser *parser, struct error *err)
{
	const struct command *command = parser->request->command;

	foreach (used, &parser->used) {
		const struct option *option = *used;
		const struct command *const *other = commands;

		if (command->option_sets & option->set)
			continue;
		while (!((*other)->option_sets & option->set))
			other++;
		return error_set(err, "%s has no option --%s, though %s has", command->name,
				 option->name, (*other)->name);
	}
	return true;
}

/* Without --of, the question is about waits unless the command or an option says otherwise. */
static bool settle_subject(struct request *request, struct error *err)
{
	struct question *question = &request->question;
	const struct subject *rounds = &subjects[SUBJECT_ROUNDS];
	bool is_of_waits = request->has_origin || question->at.kind || question->whole_path ||
			   (question->query.kinds & ~KINDS_OF_ROUNDS);
	bool has_findings = request->command->rounds == ROUNDS_BESIDE_WAITS;

	question->has_subject = question->subject || is_of_waits;
	if (!question->subject && !is_of_waits && (!has_findings || question->query.kinds) &&
	    (request->command->rounds == ROUNDS_BY_DEFAULT || question->query.deadline_ns))
		question->subject = rounds;
	if (!question->subject)
		question->subject =
			&subjects[request->command->shows_stacks ? SUBJECT_STATES : SUBJECT_WAITS];
	return !question->query.deadline_ns || question->subject == rounds ||
	       (has_findings && subject_is_of_threads(question->subject)) ||
	       error_set(err, "--deadline applies to rounds, so it needs --of rounds");
}

static bool settle_kinds(struct question *question, struct error *err)
{
	const struct subject *subject = question->subject;
	kind_set foreign = question->query.kinds & ~(subject->kinds | subject->extra_kinds);

	if (!question->query.kinds)
		question->query.kinds = subject->kinds;
	if (!foreign)
		return true;
	enum interval_kind kind = (enum interval_kind)__builtin_ctz(foreign);
	subject = subjects;
	while (!kind_is_in(kind, subject->kinds | subject->extra_kinds))
		subject++;
	return error_set(err, "--kind %s needs --of %s", interval_kind_name(kind), subject->name);
}

static bool check_sort(const struct request *request, struct error *err)
{
	struct column columns[COLUMN_LIMIT] = { 0 };
	SCOPED(text) keys = { 0 };

	request->command->columns(&request->question, columns);
	if (columns_find(columns, request->question.sort))
		return true;
	for (size_t i = 0; columns[i].size; i++)
		if (columns[i].key)
			text_printf(&keys, "%s%s", keys.count ? "|" : "", columns[i].key);
	return error_set(err, "--sort takes %s, not '%.100s'", text_string(&keys),
			 request->question.sort);
}

static bool complete(struct parser *parser, struct error *err)
{
	struct request *request = parser->request;
	struct question *question = &request->question;
	const struct query *query = &question->query;

	if (!request->command)
		request->command = commands[0];
	if (request->format == FORMAT_FOLDED && !request->command->shows_stacks)
		return error_set(err, "--format folded is for flame");
	if (request->format == FORMAT_JUNIT && !(request->command->option_sets & OPTIONS_CHECK))
		return error_set(err, "--format junit is for check");
	if (request->with_schema && request->format != FORMAT_JSON)
		return error_set(err, "--schema needs --format json");
	if (!check_options_apply(parser, err) || !settle_subject(request, err) ||
	    !settle_kinds(question, err))
		return false;
	if (query->max_ns != TIME_NONE && query->min_ns > query->max_ns)
		return error_set(err, "--min is above --max");
	if (query->periods && query->every_ns)
		return error_set(err, "--period and --%s cannot be used together",
				 parser->table == options ? "every" : "refresh");
	if (query->periods && !period_rules_link(query->periods, err))
		return false;
	if (question->hist.buckets && question->hist.ratio && parser->table == options)
		return error_set(err, "--buckets needs --scale linear");
	if (!question->hist.buckets)
		question->hist.buckets = DEFAULT_LINEAR_BUCKETS;
	if (query->deadline_ns && (request->command->option_sets & OPTIONS_CHECK) &&
	    !question->assertions.count)
		ARRAY_PUSH(&question->assertions, assertion_of_deadline(query->deadline_ns));
	if (question->by_cause && strcmp(request->command->name, "blame") != 0)
		return error_set(err, "only blame takes --by cause, as one wait can have several");
	if (request->command->check && !request->command->check(request, err))
		return false;
	if (question->sort && !check_sort(request, err))
		return false;
	if (request->command->operands == TWO_TRACES && !request->has_versus)
		question->before_count = 1;
	return check_operands(request, err);
}

bool request_parse(struct request *request, int argc, char **argv, struct error *err)
{
	struct parser parser = { .request = request, .next = argv + MIN(argc, 1) };
	bool only_words = false;
	bool ok = true;

	*request = (struct request){
		.words = argv,
		.question = { .query = { ANY_LENGTH },
			      .limit = NO_LIMIT,
			      .hist = HIST_DEFAULTS,
			      .jobs = default_jobs() },
	};
	choose_table(&parser);
	while (ok && *parser.next) {
		const char *word = *parser.next++;

		if (only_words || word[0] != '-' || !word[1])
			ARRAY_PUSH(&parser.words, word);
		else if (strcmp(word, "--") == 0)
			only_words = true;
		else
			ok = take_option(&parser, word, err);
		/* What follows the first word of record's command is that command's. */
		only_words |= parser.words.count == 2 && strcmp(*parser.words.items, "record") == 0;
	}
	ok = ok && take_words(&parser, err) &&
	     (request->help || request->version || request->mi_version || request->lttng.metadata ||
	      complete(&parser, err));
	free(parser.used.items);
	free(parser.words.items);
	return ok;
}

void request_clear(struct request *request)
{
	query_clear(&request->question.query);
	free(request->question.paths.items);
	free(request->question.baselines.items);
	free(request->question.assertions.items);
	text_clear(&request->question.choosing_words);
	text_clear(&request->question.reading_words);
	text_clear(&request->question.folder_words);
}
