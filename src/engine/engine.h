/*
 * Feeds a trace to the model, in slices of time that fit a core's cache. Each worker reads, decodes
 * and merges a slice, waits for its turn, gives the events to the model and passes the turn on.
 * The intervals that the model made of them are then analysed, beside the next slice's turn.
 */
#pragma once

#include "model/model.h"

/* Gives the analysis every interval, in one pass or more. */
bool model_run(struct model *model, struct analysis *analysis, struct error *err);
/* Learns all there is to learn, so that the next model_run() makes exactly one pass. */
bool model_settle(struct model *model, struct error *err);
