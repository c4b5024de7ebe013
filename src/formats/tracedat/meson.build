sources += files(
  'clock.c',
  'header.c',
  'options.c',
  'pages.c',
  'reader.c',
  'ring_page.c',
  'salvage.c',
  'skim.c',
  'slicer.c',
  'user_code.c',
)
