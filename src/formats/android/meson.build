sources += files(
  'atrace.c',
  'chrome_json.c',
  'systrace.c',
)
