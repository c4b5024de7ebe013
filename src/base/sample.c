#include "base/sample.h"

#include "base/sort.h"

size_t sample_quartile(const struct sample *sample, unsigned quarters)
{
	int64_t lengths[SAMPLE_LIMIT];
	size_t place = 0;

	for (size_t i = 0; i < sample->count; i++)
		lengths[i] = sample->items[i].length_ns;
	int64_t length_ns =
		select_value(lengths, sample->count, (sample->count * quarters + 3) / 4 - 1);
	while (sample->items[place].length_ns != length_ns)
		place++;
	return place;
}
