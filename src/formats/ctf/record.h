/* Reads one event record of a packet. */
#pragma once

#include "formats/ctf/packet.h"

/*
 * Fills in all of the event but its buffer, and gives its class; or NULL, with the machine failed.
 * If the machine has a detail, the event's fields are added to it.
 */
const struct event_class *record_read(struct packet_reader *reader, struct trace_info *info,
				      struct event *event);
/* The quick way through the commonest records. It stops at any other, and gives how many it read.
 */
size_t record_read_usual(struct packet_reader *reader, uint8_t buffer, struct event *events,
			 size_t limit);
