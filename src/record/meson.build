sources += files(
  'caller.c',
  'dat_header.c',
  'kernel.c',
  'kernel_formats.c',
  'page.c',
  'proc_scan.c',
  'ring.c',
  'ring_source.c',
  'spool.c',
  'thread_names.c',
  'trigger.c',
)
