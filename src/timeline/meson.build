sources += files(
  'call_order.c',
  'history.c',
  'lane_queries.c',
  'lanes.c',
  'store.c',
)
