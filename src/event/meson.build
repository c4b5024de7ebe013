sources += files(
  'catalog.c',
  'detail.c',
  'marker.c',
  'merge.c',
  'payload.c',
  'reorder.c',
  'runs.c',
  'task_state.c',
)
