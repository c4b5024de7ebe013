sources += files(
  'history.c',
  'lane_queries.c',
  'lanes.c',
  'store.c',
)
