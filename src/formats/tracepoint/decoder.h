/* Turns raw tracepoint records, as trace.dat and perf.data hold them, into events. */
#pragma once

#include "event/reader.h"
#include "symbols/kernel.h"

struct decoder;

struct decoder *decoder_new(struct trace_info *info, bool swap, struct symbol_loader loader);
/* One for another thread. The original must outlive it, and must not decode or be added to. */
struct decoder *decoder_for_thread(struct decoder *original);
void decoder_free(struct decoder *decoder);
/* For user stacks. They must outlive it. */
void decoder_set_spaces(struct decoder *decoder, const struct spaces *spaces);
/* Takes the text of one `format` file. */
void decoder_add_format(struct decoder *decoder, struct span text);
bool decoder_has_format(const struct decoder *decoder, const char *event);
/* Takes the text of saved_cmdlines. */
void decoder_add_cmdlines(struct decoder *decoder, struct span text);

/*
 * Fills in all of the event but its time, which must be set, and its CPU and buffer. False if the
 * record is of no known type or too short for its type.
 */
bool decoder_decode(struct decoder *decoder, const uint8_t *record, size_t size,
		    struct event *event);
/* The record's type if that means nothing to the model, or else 0. */
uint16_t decoder_unknown_type(struct decoder *decoder, const uint8_t *record, size_t size);
/* All the fields of a record that has been decoded. */
struct detail *decoder_describe(struct decoder *decoder, const uint8_t *record, size_t size);
