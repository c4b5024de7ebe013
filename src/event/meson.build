sources += files(
  'catalog.c',
  'detail.c',
  'machine.c',
  'marker.c',
  'merge.c',
  'payload.c',
  'reorder.c',
  'runs.c',
  'task_state.c',
)
