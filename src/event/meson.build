sources += files(
  'catalog.c',
  'detail.c',
  'machine.c',
  'merge.c',
  'payload.c',
  'reorder.c',
  'runs.c',
  'task_state.c',
)
