sources += files(
  'caveats.c',
  'common_columns.c',
  'document.c',
  'no_match.c',
  'overview.c',
  'requirements.c',
  'session.c',
)
