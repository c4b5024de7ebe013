sources += files(
  'catalog.c',
  'detail.c',
  'merge.c',
  'payload.c',
  'reorder.c',
  'runs.c',
  'task_state.c',
)
