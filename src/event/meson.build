sources += files(
  'catalog.c',
  'detail.c',
  'marker.c',
  'merge.c',
  'reorder.c',
  'runs.c',
  'take_apart.c',
  'task_state.c',
)
