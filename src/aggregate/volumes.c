#include "aggregate/volumes.h"

/* A volume ends with the window in which it gets so many. */
#define INTERVALS_IN_VOLUME 32768

void *shelf_move(struct shelf *shelf, void *items, size_t *count, size_t size)
{
	if (!shelf->is_taking) {
		store_keep(shelf->store, count, sizeof(*count));
		if (*count)
			store_keep(shelf->store, items, *count * size);
		return items;
	}
	if (!store_read(shelf->store, shelf->offset, count, sizeof(*count)))
		*count = 0;
	shelf->offset += sizeof(*count);
	items = alloc_resize(items, *count, size);
	if (*count && !store_read(shelf->store, shelf->offset, items, *count * size))
		*count = 0;
	shelf->offset += *count * size;
	return items;
}

static void *volume_new(const struct volumes *volumes)
{
	void *volume = alloc_zeroed(1, volumes->type->size);

	volumes->type->init(volume, volumes->owner);
	return volume;
}

static void volume_free(const struct volumes *volumes, void *volume)
{
	if (volume)
		volumes->type->clear(volume);
	free(volume);
}

static void volume_finish(const struct volumes *volumes, void *volume)
{
	if (volume && volumes->type->finish)
		volumes->type->finish(volume);
}

NOINLINE static void begin_volume(struct volumes *volumes, int64_t window)
{
	struct analysis *oldest = volumes->earlier.analysis;

	if (oldest) {
		volumes->store = volumes->store ?: store_new();
		volume_finish(volumes, oldest);
		ARRAY_PUSH(&volumes->shelved, store_keep(volumes->store, "", 0));
		volumes->type->move(oldest, &(struct shelf){ volumes->store });
		volume_free(volumes, oldest);
	}
	volumes->earlier = volumes->latest;
	volumes->latest = (struct open_volume){ volume_new(volumes), window };
	volumes->intervals = 0;
}

static void add(struct analysis *analysis, const struct interval *interval, struct route route)
{
	struct volumes *volumes = (struct volumes *)analysis;
	int64_t window = selection_window_of(volumes->selection, interval);

	if (window > volumes->last_window && volumes->intervals >= INTERVALS_IN_VOLUME)
		begin_volume(volumes, window);
	volumes->last_window = MAX(volumes->last_window, window);
	volumes->intervals++;
	const struct open_volume *volume =
		window >= volumes->latest.first_window ? &volumes->latest : &volumes->earlier;
	volumes->is_spoiled |= window < volume->first_window;
	if (!volumes->is_spoiled)
		volume->analysis->add(volume->analysis, interval, route);
}

static void flush(struct analysis *analysis)
{
	struct volumes *volumes = (struct volumes *)analysis;

	if (volumes->earlier.analysis)
		volumes->earlier.analysis->flush(volumes->earlier.analysis);
	volumes->latest.analysis->flush(volumes->latest.analysis);
}

static void reset(struct analysis *analysis)
{
	struct volumes *volumes = (struct volumes *)analysis;

	volumes_clear(volumes);
	volumes->latest = (struct open_volume){ volume_new(volumes), INT64_MIN };
}

void volumes_init(struct volumes *volumes, const struct selection *selection,
		  const struct volume_type *type, const void *owner)
{
	*volumes = (struct volumes){
		.selection = selection, type, owner, .stays_whole = !selection->query->every_ns
	};
	reset(&volumes->analysis);
	const struct analysis *like = volumes->latest.analysis;
	volumes->analysis =
		(struct analysis){ .wants_holders = like->wants_holders,
				   .wants_few_flushes = like->wants_few_flushes,
				   .reset = reset,
				   .add = add,
				   .add_batch = like->add_batch ? analysis_add_each : NULL,
				   .flush = like->flush ? flush : NULL };
}

struct analysis *volumes_analysis(struct volumes *volumes)
{
	return volumes->stays_whole ? volumes->latest.analysis : &volumes->analysis;
}

bool volumes_finish(struct volumes *volumes)
{
	if (volumes->is_spoiled) {
		volumes->stays_whole = true;
		reset(&volumes->analysis);
		return false;
	}
	volume_finish(volumes, volumes->earlier.analysis);
	volume_finish(volumes, volumes->latest.analysis);
	return true;
}

bool volumes_run(struct volumes *volumes, struct selection *selection, struct error *err)
{
	do {
		if (!selection_run(selection, volumes_analysis(volumes), err))
			return false;
	} while (!volumes_finish(volumes));
	return volumes_check(volumes, err);
}

void *volumes_at(struct volumes *volumes, size_t index)
{
	volume_free(volumes, volumes->taken);
	volumes->taken = NULL;
	if (index >= volumes->shelved.count) {
		index -= volumes->shelved.count;
		index += !volumes->earlier.analysis;
		return index > 1 ? NULL :
		       index	 ? volumes->latest.analysis :
				   volumes->earlier.analysis;
	}
	volumes->taken = volume_new(volumes);
	volumes->type->move(volumes->taken,
			    &(struct shelf){ volumes->store, volumes->shelved.items[index], true });
	return volumes_check(volumes, &(struct error){ 0 }) ? volumes->taken : NULL;
}

bool volumes_check(const struct volumes *volumes, struct error *err)
{
	return !volumes->store || store_check(volumes->store, err);
}

void volumes_clear(struct volumes *volumes)
{
	volume_free(volumes, volumes->earlier.analysis);
	volume_free(volumes, volumes->latest.analysis);
	volume_free(volumes, volumes->taken);
	store_free(volumes->store);
	free(volumes->shelved.items);
	*volumes = (struct volumes){ volumes->analysis, volumes->selection, volumes->type,
				     volumes->owner, .stays_whole = volumes->stays_whole };
}
