sources += files(
  'block.c',
  'body.c',
  'describe.c',
  'encodings.c',
  'frames.c',
  'graph.c',
  'header.c',
  'notices.c',
  'pasted.c',
  'reader.c',
  'recordings.c',
  'wording.c',
)
