/* calls TIMES: that many times five million calls, which are ten million uftrace records. */
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 27000

static unsigned mix(unsigned value)
{
	return value * 2654435761U ^ value >> 7;
}

static unsigned fold(unsigned value, int depth) /* NOLINT(misc-no-recursion) */
{
	return depth ? fold(mix(value), depth - 1) + fold(value + 1, depth - 1) : value;
}

int main(int argc, char **argv)
{
	long rounds = ROUNDS * (argc > 1 ? strtol(argv[1], NULL, 10) : 1);
	unsigned sum = 0;

	for (unsigned round = 0; round < rounds; round++)
		sum += fold(round, 6);
	printf("%u\n", sum);
	return 0;
}
