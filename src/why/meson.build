sources += files(
  'callees.c',
  'cause.c',
  'cause_totals.c',
  'delays.c',
  'diagnosis.c',
  'digest.c',
  'inheritance.c',
  'path.c',
  'wait_pool.c',
)
