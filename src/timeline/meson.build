sources += files(
  'call_order.c',
  'history.c',
  'slices.c',
  'spill.c',
  'store.c',
  'track_queries.c',
  'tracks.c',
)
