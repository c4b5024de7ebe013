sources += files(
  'alloc.c',
  'audience.c',
  'error.c',
  'map.c',
  'names.c',
  'nanos.c',
  'replacement.c',
  'sample.c',
  'scratch.c',
  'sort.c',
  'text.c',
  'workers.c',
)
