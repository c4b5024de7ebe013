sources += files(
  'block.c',
  'body.c',
  'describe.c',
  'graph.c',
  'header.c',
  'header_memo.c',
  'notices.c',
  'reader.c',
  'returns.c',
  'utf16.c',
  'wording.c',
)
