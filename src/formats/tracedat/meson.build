sources += files(
  'clock.c',
  'file.c',
  'options.c',
  'pages.c',
  'reader.c',
  'ring_page.c',
  'salvage.c',
  'slicer.c',
)
