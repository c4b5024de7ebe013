/*
 * Has perf take stacks at tracepoints. ftrace can log a user stack only at every event or at none,
 * and only by frame pointers.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "formats/perf/attr.h"

/* A tracepoint, and a filter in the kernel's syntax. */
struct probe {
	const char *system;
	const char *event;
	const char *filter;
	bool copies_stack;
};

struct sampler;

/*
 * The first probe must exist; others that do not are passed over. It also reports mappings, forks
 * and execs. With `with_bpf`, record/block_filter.h stands in for it where the kernel allows that.
 */
struct sampler *sampler_open(const struct probe *probes, size_t count, unsigned cpus,
			     size_t buffer_size, bool with_bpf, struct error *err);
void sampler_close(struct sampler *sampler);
void sampler_set_enabled(struct sampler *sampler, bool on);
/* Appends all CPUs' records up to that time. */
void sampler_read(struct sampler *sampler, int64_t until_ns, struct text *records);
/* All probes' records have the same fields. */
const struct perf_attr *sampler_attr(const struct sampler *sampler);
bool sampler_uses_bpf(const struct sampler *sampler);
/* The place of the probe that took the sample. */
size_t sampler_probe_of(const struct sampler *sampler, struct perf_record sample);
