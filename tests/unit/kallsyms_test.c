#include "symbols/kernel.h"
#include "unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define LINES 3000
#define SIZE_LIMIT 65536
#define TEXT_START 0xffffffff81000000

struct line {
	uint64_t address;
	bool is_marker;
	bool is_of_module;
	const char *text; /* in place of a symbol */
};

/* The kernel's order: hidden and per-CPU addresses, the text, and then unsorted modules. */
static struct line line_after(struct line last, size_t number, uint64_t *random)
{
	uint64_t bits = next_random(random);
	uint64_t step = bits % 100 == 0 ? SIZE_LIMIT + 16 : bits % 3 * 16;

	if (number < 20)
		return (struct line){ number / 4 * 64 };
	if (number == 20)
		return (struct line){ TEXT_START };
	if (number < LINES - 200)
		return (struct line){ last.address + step, (bits >> 32) % 8 == 0 };
	return (struct line){ TEXT_START + bits % 200000 * 16, false, true };
}

static void write_lines(const struct line *lines, const char *line_end, char *path)
{
	FILE *file = fdopen(mkstemp(path), "w");

	assert_non_null(file);
	for (size_t i = 0; i < LINES; i++)
		if (lines[i].text)
			fprintf(file, "%s%s\n", lines[i].text, line_end);
		else
			fprintf(file, "%016" PRIx64 " t %s%zu%s%s\n", lines[i].address,
				lines[i].is_marker ? "$x" : "f", i,
				lines[i].is_of_module ? "\t[module]" : "", line_end);
	assert_int_equal(fclose(file), 0);
}

/* The first line of those nearest at or below the address, if that is near enough. */
static name_id expected_name(struct names *names, const struct line *lines, uint64_t distance,
			     uint64_t address)
{
	uint64_t least = SIZE_LIMIT;
	size_t nearest = 0;

	for (size_t i = 0; i < LINES; i++) {
		if (lines[i].address && !lines[i].is_marker &&
		    !(distance && lines[i].is_of_module) &&
		    address - distance - lines[i].address < least) {
			least = address - distance - lines[i].address;
			nearest = i;
		}
	}
	return least < SIZE_LIMIT ? names_printf(names, "f%zu", nearest) :
				    names_intern_address(names, address);
}

static void check_moved(const struct line *lines, const char *line_end, uint64_t distance)
{
	const int64_t offsets[] = { -1, 0, 15, SIZE_LIMIT - 1, SIZE_LIMIT };
	char path[] = "/tmp/whylate-test-XXXXXX";
	struct names *names = names_new();
	struct symbols *symbols = symbols_new(names);

	write_lines(lines, line_end, path);
	symbols_add_file(
		symbols, path,
		(struct kernel_anchor){ names_printf(names, "f20"), TEXT_START + distance }, true);
	unlink(path);
	for (size_t i = 0; i < LINES; i++) {
		uint64_t address = lines[i].address + distance + offsets[i % COUNT_OF(offsets)];

		assert_string_equal(
			names_text(names, symbols_name(symbols, address)),
			names_text(names, expected_name(names, lines, distance, address)));
	}
	symbols_free(symbols);
	names_free(names);
}

static void make_lines(struct line *lines)
{
	uint64_t random = 0;

	for (size_t i = 0; i < LINES; i++)
		lines[i] = line_after(i ? lines[i - 1] : (struct line){ 0 }, i, &random);
}

static void check(const struct line *lines)
{
	check_moved(lines, "", 0);
	check_moved(lines, "\r", 0x2000000);
	check_moved(lines, "", -(uint64_t)0x2000000);
}

static void an_address_has_the_first_name_of_the_nearest_symbol(void **state)
{
	struct line lines[LINES];

	(void)state;
	make_lines(lines);
	check(lines);
}

static void one_line_may_be_out_of_order(void **state)
{
	struct line lines[LINES];

	(void)state;
	make_lines(lines);
	lines[1500].address = lines[500].address + 8;
	check(lines);
}

static void very_many_lines_may_have_one_address(void **state)
{
	struct line lines[LINES];

	(void)state;
	make_lines(lines);
	for (size_t i = 1000; i < 2000; i++)
		lines[i].address = lines[999].address;
	check(lines);
}

static void a_line_that_is_no_symbol_costs_no_other_its_name(void **state)
{
	const char *const texts[] = { "", "                 U undefined",
				      "ffffffffx1000000 t damaged", "ffffffffffffffff" };
	struct line lines[LINES];

	(void)state;
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		make_lines(lines);
		for (size_t at = 100; at < LINES; at += 7)
			lines[at] = (struct line){ .text = texts[i] };
		check(lines);
	}
}

RUN_TESTS(cmocka_unit_test(a_line_that_is_no_symbol_costs_no_other_its_name),
	  cmocka_unit_test(an_address_has_the_first_name_of_the_nearest_symbol),
	  cmocka_unit_test(one_line_may_be_out_of_order),
	  cmocka_unit_test(very_many_lines_may_have_one_address))
