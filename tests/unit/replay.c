/*
 * replay FORMATS CPUS MODE NUMBER...: gives the recorder pages from standard input in place of a
 * kernel's, each after its CPU and the time of its reading. tests/test_record.py drives it.
 *
 *   spool                a trace.dat of them all, on standard output, which must be a file
 *   ring SIZE FROM TO    one of what a ring of that size has between the times
 *   weave STEP           as spool, with a copy of each CPU's first record at each multiple of STEP
 *   wait LIMIT TID       a line for each wait of the thread that a trigger catches
 *   blocked LIMIT TID    the same for its blocks
 *   round LIMIT TID      the same for its rounds, or with a limit of -1 for its late rounds
 */
#include "formats/input.h"
#include "record/spool.h"
#include "record/trigger.h"
#include "record/weaver.h"

#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define TEST_PAGE_SIZE 4096
#define ROOMY ((size_t)64 << 20)
#define PATIENCE_NS (2 * NS_PER_S)

struct reading {
	uint64_t cpu;
	int64_t time_ns;
	uint8_t page[TEST_PAGE_SIZE];
};

static struct reading reading;

static bool read_page(void)
{
	return fread(&reading, sizeof(reading), 1, stdin) == 1;
}

static int64_t number(const char *word)
{
	return strtoll(word, NULL, 10);
}

static int spool_all(const struct description *description)
{
	struct spool *spool = spool_open(STDOUT_FILENO, description);
	int failure = 0;

	if (!spool)
		err(2, "spool");
	while (read_page())
		failure = spool_add(spool, (unsigned)reading.cpu, reading.page);
	return spool_close(spool) ? 2 : failure ? 3 : 0;
}

/* Of one CPU. */
static int weave_all(const struct description *description, int64_t step_ns)
{
	struct spool *spool = spool_open(STDOUT_FILENO, description);
	SCOPED(weaver) weaver = { { &description->form } };
	SCOPED(text) record = { 0 };
	int64_t next_ns = 0;

	while (spool && read_page()) {
		struct ring_page opened = page_open(&description->form, reading.page);
		const uint8_t *first;
		size_t size;

		if (!record.count && ring_page_next(&opened, &first, &size)) {
			text_add_span(&record, span_at(first, size));
			next_ns = ((int64_t)opened.stamp / step_ns + 1) * step_ns;
		}
		for (; next_ns <= reading.time_ns; next_ns += step_ns)
			weaver_add_record(&weaver, next_ns, record.items, record.count);
		weaver_add_page(&weaver, reading.page);
		for (const uint8_t *page; (page = weaver_next_page(&weaver));)
			spool_add(spool, 0, page);
	}
	weaver_flush(&weaver, TIME_LIMIT);
	for (const uint8_t *page; spool && (page = weaver_next_page(&weaver));)
		spool_add(spool, 0, page);
	return !spool || spool_close(spool) ? 2 : 0;
}

static kind_set kinds_of(const char *mode)
{
	if (strcmp(mode, "round") == 0)
		return KINDS_OF_ROUNDS;
	return strcmp(mode, "blocked") == 0 ? KIND_BIT(KIND_BLOCKED) : KINDS_OF_WAITS;
}

static void look(struct trigger *trigger, struct ring *ring, int64_t now_ns, bool is_last)
{
	struct error failure;
	enum look_result result;

	while ((result = trigger_look(trigger, ring, now_ns, is_last, &failure)) == LOOK_CAUGHT)
		printf("%" PRId64 " %" PRId64 "\n", trigger->wait.start_ns, trigger->wait.end_ns);
	if (result == LOOK_FAILED)
		errx(2, "%s", failure.text);
	ring_forget_before(ring, trigger_reach(trigger));
}

static void watch(const struct description *description, struct ring *ring, kind_set kinds,
		  int64_t limit_ns, int64_t tid)
{
	struct query query = { kinds,
			       { .items = &(struct range){ tid, tid }, .count = 1 },
			       .min_ns = limit_ns < 0 ? TIME_NONE : limit_ns,
			       .max_ns = TIME_NONE };
	struct trigger trigger = { &query, FROM_WAKING, PATIENCE_NS, description,
				   .lead_ns = kinds == KINDS_OF_ROUNDS ? NS_PER_S : 0 };
	int64_t now_ns = 0;

	for (; read_page(); now_ns = reading.time_ns) {
		if (now_ns && reading.time_ns != now_ns)
			look(&trigger, ring, now_ns, false);
		ring_add(ring, (unsigned)reading.cpu, reading.page);
	}
	look(&trigger, ring, now_ns, true);
}

int main(int argc, char **argv)
{
	struct description description = { { { 8, 8, 16 }, TEST_PAGE_SIZE } };
	struct input formats = { 0 };
	struct error failure;
	struct ring *ring;
	struct blob bytes;
	int status = 0;

	if (argc < 4 || !input_open(&formats, argv[1], &failure))
		errx(2, "see the comment in replay.c");
	signal(SIGXFSZ, SIG_IGN);
	bytes = source_load(&formats.files.items->source, 0, formats.files.items->source.size);
	text_add_span(&description.formats, span_at(bytes.bytes, bytes.size));
	text_add(&description.processes, "1 7\n2 7\n");
	text_add(&description.system, "Linux host 6.1.0 x86_64");
	description.cpus = (unsigned)number(argv[2]);
	ring = ring_new(&description.form, description.cpus,
			argc == 7 ? (size_t)number(argv[4]) : ROOMY);
	if (strcmp(argv[3], "spool") == 0) {
		status = spool_all(&description);
	} else if (strcmp(argv[3], "weave") == 0) {
		status = weave_all(&description, number(argv[4]));
	} else if (argc == 6) {
		watch(&description, ring, kinds_of(argv[3]), number(argv[4]), number(argv[5]));
	} else {
		while (read_page())
			ring_add(ring, (unsigned)reading.cpu, reading.page);
		status = ring_write(ring, STDOUT_FILENO, &description, number(argv[5]),
				    number(argv[6]));
	}
	ring_free(ring);
	description_clear(&description);
	input_close(&formats);
	free(bytes.bytes);
	return status;
}
