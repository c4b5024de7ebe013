sources += files(
  'catalog.c',
  'chain.c',
  'cycles.c',
  'detail.c',
  'marker.c',
  'merge.c',
  'payload.c',
  'reorder.c',
  'runs.c',
  'task_state.c',
)
