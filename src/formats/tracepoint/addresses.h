/* Names the addresses in records: single ones, and those of kernel_stack and user_stack. */
#pragma once

#include "event/event.h"

struct decoder;
struct plan;

/* The kernel function or constant string there, or else the number in hex. */
name_id decoder_name_of_address(struct decoder *decoder, uint64_t address);

/* The first finds out whether the type is a stack, and the second reads one that is. */
void plan_prepare_stack(struct plan *plan);
void plan_decode_stack(struct decoder *decoder, const struct plan *plan, const uint8_t *record,
		       size_t size, struct event *event);
/* The address of _stext, or 0. */
uint64_t decoder_text_start(struct decoder *decoder);
