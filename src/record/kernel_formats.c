/* Chooses an instance's events, and copies what the kernel says of them. */
#include "record/kernel.h"

#include "event/catalog.h"

#include <stdio.h>
#include <sys/utsname.h>
#include <tracefs.h>

struct chooser {
	struct tracefs_instance *instance;
	const struct globs *extra;
	bool *matched; /* by extra */
	bool has_switches;
};

static bool is_wanted(struct chooser *chooser, const char *system, const char *event)
{
	const struct catalog_entry *entry = catalog_named(span_of(event));
	SCOPED(text) name = { 0 };
	bool wanted = entry && entry->recorded_from && strcmp(entry->recorded_from, system) == 0;

	text_printf(&name, "%s:%s", system, event);
	for (size_t i = 0; i < chooser->extra->count; i++) {
		const char *glob = chooser->extra->items[i];

		if (glob_matches(glob, system) || glob_matches(glob, event) ||
		    glob_matches(glob, text_string(&name)))
			wanted = chooser->matched[i] = true;
	}
	return wanted;
}

/* Takes text that the library has read. */
static bool add_file(struct text *out, char *content)
{
	if (content)
		dat_add_sized(out, span_of(content), 8);
	free(content);
	return content != NULL;
}

/* Adds the system's formats after their count. ftrace's own, such as a stack, cannot be enabled. */
static uint32_t add_system(struct chooser *chooser, const char *system, struct text *out)
{
	char **events = tracefs_system_events(NULL, system);
	bool is_ftrace = strcmp(system, "ftrace") == 0;
	SCOPED(text) formats = { 0 };
	uint32_t count = 0;

	for (char **event = events; event && *event; event++) {
		if (!is_ftrace && (!is_wanted(chooser, system, *event) ||
				   tracefs_event_file_write(chooser->instance, system, *event,
							    "enable", "1") <= 0))
			continue;
		chooser->has_switches |= strcmp(*event, "sched_switch") == 0;
		count += add_file(&formats,
				  tracefs_event_file_read(NULL, system, *event, "format", NULL));
	}
	if (count && !is_ftrace)
		dat_add_string(out, system);
	if (count || is_ftrace)
		dat_add_number(out, count, 4);
	text_add_span(out, text_span(&formats));
	tracefs_list_free(events);
	return count;
}

static void add_systems(struct chooser *chooser, struct text *out)
{
	char **systems = tracefs_event_systems(NULL);
	SCOPED(text) all = { 0 };
	uint32_t count = 0;

	add_system(chooser, "ftrace", out);
	for (char **system = systems; system && *system; system++)
		count += strcmp(*system, "ftrace") != 0 && add_system(chooser, *system, &all);
	dat_add_number(out, count, 4);
	text_add_span(out, text_span(&all));
	tracefs_list_free(systems);
}

static bool add_headers(struct tracefs_instance *instance, struct description *description)
{
	char *page = tracefs_instance_file_read(instance, "events/header_page", NULL);

	description->form.size =
		page ? page_layout_parse(&description->form.layout, span_of(page)) : 0;
	dat_add_string(&description->formats, "header_page");
	add_file(&description->formats, page);
	dat_add_string(&description->formats, "header_event");
	return add_file(&description->formats,
			tracefs_instance_file_read(instance, "events/header_event", NULL)) &&
	       description->form.size;
}

/* Events hold only the addresses of functions, and those are a third of all. */
static void add_symbols(struct text *out)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	AUTO_FREE char *line = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 0) {
		const char *type = strchr(line, ' ');

		if (type && type[1] && strchr("tTwW", type[1]) &&
		    !span_starts(span_of(type + 2), " __pfx_"))
			text_add(out, line);
	}
	if (file)
		fclose(file);
}

bool kernel_formats_enable(struct tracefs_instance *instance, const struct globs *extra,
			   struct description *description, struct text *unknown, struct error *err)
{
	struct chooser chooser = { instance, extra };
	struct utsname system;

	if (!add_headers(instance, description))
		return error_set(err, "cannot read how this kernel lays out its trace buffer");
	chooser.matched = alloc_zeroed(extra->count, sizeof(bool));
	add_systems(&chooser, &description->formats);
	for (size_t i = 0; i < extra->count; i++)
		if (!chooser.matched[i])
			text_printf(unknown, "%s\n", extra->items[i]);
	free(chooser.matched);
	add_symbols(&description->symbols);
	AUTO_FREE char *strings = tracefs_instance_file_read(NULL, "printk_formats", NULL);
	text_add(&description->strings, strings ? strings : "");
	if (uname(&system) == 0)
		text_printf(&description->system, "%s %s %s %s", system.sysname, system.nodename,
			    system.release, system.machine);
	return chooser.has_switches ||
	       error_set(err, "this kernel has no sched_switch event to record");
}
