/*
 * Tracks of segments, each in time order, that can be searched by time. They are packed in blocks,
 * which go to a temporary file once there are many.
 */
#pragma once

#include "base/error.h"
#include "base/nanos.h"
#include "timeline/segment.h"

struct store;

/* A track is a sort below STORE_SORT_LIMIT and an id. Ids should be dense. */
struct store *store_new(void);
/* For few tracks, of which the same stretches are searched again and again. */
struct store *store_new_wide(void);
/* It needs no file until it has this many bytes. Call it before anything is added. */
void store_allow_memory(struct store *store, size_t size);
/* Another thread can search a finished store through a view. Free it when none searches the store.
 */
struct store *store_new_view(struct store *whole);
/* The same, for reading one track after another. */
struct store *store_new_scanning_view(struct store *whole);
/* Another thread can write tracks in a draft, with the id 0, and then move them to an unused id. */
struct store *store_new_draft(struct store *whole);
void store_publish(struct store *draft, uint32_t id);
void store_free(struct store *store);
/* The segment is cut to start after the track's last. One with no length is not kept. None may be
 * added after a search. */
void store_add(struct store *store, unsigned sort, uint32_t id, const struct segment *segment);

/*
 * For an analysis that has the hooks `begin_turn` and `after_turn`. Once a turn has begun, the
 * first of these only notes its segment, and store_add() is for after the turn alone.
 */
void store_add_in_turn(struct store *store, unsigned sort, uint32_t id,
		       const struct segment *segment);
void store_begin_turn(struct store *store, size_t slot);
/* What that turn has noted. It may be changed until store_after_turn() packs it. */
struct backlog store_backlog(const struct store *store, size_t slot);
void store_after_turn(struct store *store, size_t slot);
/* From now on, nothing is left for later. */
void store_end_turns(struct store *store);

/* Frees the memory in which long tracks hold back their latest segments. None may be added then. */
void store_seal(struct store *store);

/* The track's first segment that ends after the time. Searching forward is quickest. */
bool store_find(struct store *store, unsigned sort, uint32_t id, int64_t time_ns,
		struct segment *segment);
/*
 * The same segment and those after it, up to the next multiple of STORE_RUN_SEGMENTS in the track.
 * Gives their number. They are valid until the next search.
 */
size_t store_find_run(struct store *store, unsigned sort, uint32_t id, int64_t time_ns,
		      const struct segment **segments);
/* Whether sharing the work on it pays. */
bool store_is_large(const struct store *store);
/* Whether any track is of that sort. */
bool store_has_sort(const struct store *store, unsigned sort);
/* Of the track's last segment, or 0. */
int64_t store_end(const struct store *store, unsigned sort, uint32_t id);
/* Other bytes can be kept beside the blocks. This gives the offset at which to read them back. */
uint64_t store_keep(struct store *store, const void *bytes, size_t size);
bool store_read(struct store *store, uint64_t offset, void *bytes, size_t size);
/* A measure of the searching so far, which unlike time is the same in every run. */
uint64_t store_work(const struct store *store);
/* From 0, and so that the count does not depend on what was searched before. */
void store_restart_work(struct store *store);
/* False if the temporary file has failed, and then searches may have missed segments. */
bool store_check(const struct store *store, struct error *err);
