/* About five million calls, which uftrace records as ten million entries and exits. */
#include <stdio.h>

#define ROUNDS 27000

static unsigned mix(unsigned value)
{
	return value * 2654435761U ^ value >> 7;
}

static unsigned fold(unsigned value, int depth) /* NOLINT(misc-no-recursion) */
{
	return depth ? fold(mix(value), depth - 1) + fold(value + 1, depth - 1) : value;
}

int main(void)
{
	unsigned sum = 0;

	for (unsigned round = 0; round < ROUNDS; round++)
		sum += fold(round, 6);
	printf("%u\n", sum);
	return 0;
}
