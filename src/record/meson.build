sources += files(
  'caller.c',
  'dat_header.c',
  'facts.c',
  'page.c',
  'probes.c',
  'proc_scan.c',
  'ring.c',
  'ring_source.c',
  'spool.c',
  'thread_names.c',
  'trigger.c',
  'user_code.c',
  'weaver.c',
)

if tracefs.found()
  sources += files('block_filter.c', 'kernel.c', 'kernel_formats.c', 'sampler.c', 'stack_log.c')
endif
