sources += files(
  'caveats.c',
  'common_columns.c',
  'no_match.c',
  'open_waits.c',
  'overview.c',
  'requirements.c',
  'session.c',
)
