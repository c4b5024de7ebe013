#include "base/span.h"
#include "unit.h"

#include <ctype.h>

static void hex_ends_at_any_other_byte_in_any_place(void **state)
{
	(void)state;
	for (size_t place = 1; place < 16; place++) {
		for (int byte = 0; byte <= UINT8_MAX; byte++) {
			char text[] = "fedcba9876543210";
			struct span span = span_of(text);
			uint64_t value;

			text[place] = (char)byte;
			assert_true(span_take_hex(&span, &value));
			assert_int_equal(value, strtoull(text, NULL, 16));
			assert_int_equal(span.start - text, isxdigit(byte) ? 16 : place);
		}
	}
}

static void seventeen_digits_are_too_many(void **state)
{
	struct span span = span_of("0123456789abcdef0");
	uint64_t value;

	(void)state;
	assert_false(span_take_hex(&span, &value));
}

RUN_TESTS(cmocka_unit_test(hex_ends_at_any_other_byte_in_any_place),
	  cmocka_unit_test(seventeen_digits_are_too_many))
