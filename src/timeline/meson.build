sources += files(
  'call_order.c',
  'history.c',
  'store.c',
  'store_scan.c',
  'track_queries.c',
  'tracks.c',
)
