#pragma once

#include <stddef.h>
#include <stdint.h>

/* From the least, in time that grows with their number and with the bits in which they differ. */
void sort_times(int64_t *times, size_t count);
