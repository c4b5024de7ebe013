sources += files(
  'catalog.c',
  'chain.c',
  'cycles.c',
  'detail.c',
  'marker.c',
  'merge.c',
  'reorder.c',
  'runs.c',
  'take_apart.c',
  'task_state.c',
)
