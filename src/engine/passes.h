/* Feeds a trace to the model, as many times as the model needs. */
#pragma once

#include "model/model.h"

/* Gives the analysis every interval, in one pass or more. */
bool model_run(struct model *model, struct analysis *analysis, struct error *err);
/* Learns all there is to learn, so that the next model_run() makes exactly one pass. */
bool model_settle(struct model *model, struct error *err);
