/* Turns a bundle, which is a batch of one CPU's events, into ours. */
#pragma once

#include "formats/perfetto/index.h"

struct bundle_decoder;

struct bundle_decoder *bundle_decoder_new(struct trace_info *info, const struct interned *interned);
void bundle_decoder_free(struct bundle_decoder *decoder);
/* Adds the events, not in time order. */
void bundle_decode(struct bundle_decoder *decoder, struct cursor bundle, uint16_t cpu,
		   struct numbering numbering, struct event_list *events);
