sources += files(
  'caveats.c',
  'columns.c',
  'no_match.c',
  'open_waits.c',
  'overview.c',
  'requirements.c',
  'session.c',
)
