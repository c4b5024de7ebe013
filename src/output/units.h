/* Numbers as a person reads them. */
#pragma once

#include "base/text.h"

/* Three figures and a unit: "850 ns", "12.3 us", "1.50 s". */
void units_duration(struct text *out, int64_t ns);
/* As many figures as it takes to tell it from any other edge `apart_ns` away. */
void units_edge(struct text *out, int64_t ns, int64_t apart_ns);
/* Seconds with nine decimals, as --begin takes them. */
void units_seconds(struct text *out, int64_t ns);
/* Seconds with six decimals, as the kernel prints them. */
void units_short_seconds(struct text *out, int64_t ns);
/* "1,620,627" */
void units_count(struct text *out, uint64_t count);
/* "512 B", "38.0 MB", in powers of 1,000. */
void units_bytes(struct text *out, uint64_t bytes);
/* "1 wait", "2 waits" */
void units_count_of(struct text *out, uint64_t count, const char *one, const char *many);
/* "12.5%". It shows 0% and 100% only for nothing and for all. */
void units_share(struct text *out, double share);

#define PHRASE_SIZE 80

/* Moves a few words into `room`, and frees their text. */
const char *phrase_keep(char room[PHRASE_SIZE], struct text words);

/* The few words that such a function would add, as a string that lasts to the end of the block. */
#define PHRASE(write, ...)                               \
	phrase_keep((char[PHRASE_SIZE]){ 0 }, ({         \
			    struct text phrase = { 0 };  \
			    write(&phrase, __VA_ARGS__); \
			    phrase;                      \
		    }))
#define DURATION_TEXT(ns) PHRASE(units_duration, ns)
#define COUNT_TEXT(count) PHRASE(units_count, count)
#define COUNT_OF_TEXT(count, one, many) PHRASE(units_count_of, count, one, many)
