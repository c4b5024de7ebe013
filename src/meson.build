sources = []
foreach folder : [
  'aggregate',
  'base',
  'chart',
  'cli',
  'engine',
  'event',
  'formats',
  'formats/android',
  'formats/ctf',
  'formats/perf',
  'formats/perfetto',
  'formats/text',
  'formats/tracedat',
  'formats/tracepoint',
  'formats/uftrace',
  'lttng',
  'model',
  'output',
  'query',
  'record',
  'report',
  'rounds',
  'session',
  'symbols',
  'timeline',
  'why',
]
  subdir(folder)
endforeach

libraries = [
  dependency('dl'),
  dependency('json-c'),
  dependency('libarchive').partial_dependency(compile_args: true), # see base/library.h
  dependency('libdw', include_type: 'system'),
  dependency('libelf', include_type: 'system'),
  dependency('libmicrohttpd').partial_dependency(compile_args: true),
  dependency('libseccomp'),
  dependency('libtracefs', include_type: 'system'),
  dependency('libzstd'),
  dependency('threads'),
  dependency('zlib'),
  cc.find_library('iberty'),
  cc.find_library('m'),
  cc.find_library('resolv'),
]

core = declare_dependency(
  link_with: static_library('whylate', sources, page, dependencies: libraries),
  include_directories: '.',
  dependencies: libraries)
